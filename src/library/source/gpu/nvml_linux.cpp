#include "source/gpu/nvml.hpp"
#include "source/gpu/sleeping_nvidia.hpp"
#include "source/sources.hpp"

namespace joules::source {

os::DynamicLibrary load_nvml() {
  return os::DynamicLibrary({"libnvidia-ml.so.1", "/usr/lib/wsl/lib/libnvidia-ml.so.1"});
}

Finding find_nvml(const Settings& settings) {
  const os::DynamicLibrary library = load_nvml();
  if (!library) return {.reason = "no NVIDIA driver: libnvidia-ml.so.1 was not found"};
  if (std::optional<Finding> asleep = find_sleeping_nvidia_gpus(library, settings)) return std::move(*asleep);
  return find_nvml_in(library, settings);
}

}  // namespace joules::source
