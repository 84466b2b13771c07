#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "os/perf_event.hpp"

namespace joules::os {

File open_perf_counter(std::uint32_t pmu_type, std::uint64_t config, int cpu) {
  // The power PMU refuses an event that has a sample period or any exclude_* bit.
  perf_event_attr attributes{};
  attributes.size = sizeof attributes;
  attributes.type = pmu_type;
  attributes.config = config;
  return File(
      static_cast<int>(::syscall(SYS_perf_event_open, &attributes, -1, cpu, -1, PERF_FLAG_FD_CLOEXEC)));
}

}  // namespace joules::os
