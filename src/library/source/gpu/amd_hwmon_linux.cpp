// AMD GPUs through the power reading of the amdgpu driver, which has no energy file.
#include "source/gpu/amd_gpus.hpp"
#include "source/sources.hpp"

namespace joules::source {

Finding find_amd_hwmon(const Settings& settings) {
  const AmdGpus found = list_amd_gpus(settings);
  if (found.gpus.empty()) return {.reason = "no GPU with the amdgpu driver"};
  Finding finding{.warnings = found.warnings};
  for (const AmdGpu& gpu : found.gpus) {
    if (gpu.is_second_die) continue;
    finding.sensors.push_back(open_amd_gauge(gpu));
    if (finding.reason.empty()) finding.reason = finding.sensors.back()->channel.problem;
  }
  return finding;
}

}  // namespace joules::source
