#pragma once

#include "os/dynamic_library.hpp"
#include "source/gpu/counter_check.hpp"

namespace joules::source {

/// Linux only.
os::DynamicLibrary load_nvml();
Finding find_nvml_in(const os::DynamicLibrary& library, const Settings& settings);

Channel describe_nvidia_gpu(unsigned index);
/// Starts NVML, and opens one GPU.
GpuSensors open_nvidia_gpu(const os::DynamicLibrary& library, unsigned index);

}  // namespace joules::source
