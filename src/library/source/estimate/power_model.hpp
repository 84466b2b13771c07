#pragma once

#include "domain/context.hpp"
#include "source/cpu/cpu_info.hpp"
#include "source/settings.hpp"

namespace joules::source {

/// Throws Error if JOULES_CALIBRATION names a file that cannot be used.
domain::PowerModel make_power_model(const Settings& settings, const CpuInfo& cpu);

}  // namespace joules::source
