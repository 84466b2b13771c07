#pragma once

#include "os/dynamic_library.hpp"
#include "source/sensor.hpp"

namespace joules::source {

Finding find_nvml_in(const os::DynamicLibrary& library, const Settings& settings);

}  // namespace joules::source
