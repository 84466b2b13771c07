#include "record/machine.hpp"
#include "sample/sampler.hpp"

namespace joules::record {

source::SourceStatus find_sampler() {
  const sample::PerfAccess access = sample::probe_perf();
  if (access.error == 0)
    return {"perf", true, access.sees_kernel ? "" : "kernel time is counted, but without its callers", ""};
  try {
    sample::find_agent();
    return {"signal", true,
            access.reason() + ", so `joules profile` cannot use --pid or sample static programs",
            access.fix()};
  } catch (const Error& error) {
    return {"none", false, access.reason() + ", and " + error.what(), access.fix()};
  }
}

}  // namespace joules::record
