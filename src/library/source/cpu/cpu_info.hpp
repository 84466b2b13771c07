#pragma once

#include "os/machine.hpp"
#include "source/settings.hpp"

namespace joules::source {

using os::CpuInfo;

CpuInfo read_cpu_info(const Settings& settings);

}  // namespace joules::source
