#include "source/sources.hpp"

namespace joules::source {

Finding find_nvml(const Settings& settings) {
  const os::DynamicLibrary library({"libnvidia-ml.so.1", "/usr/lib/wsl/lib/libnvidia-ml.so.1"});
  if (!library) return {.reason = "no NVIDIA driver: libnvidia-ml.so.1 was not found"};
  return find_nvml_in(library, settings);
}

}  // namespace joules::source
