#pragma once

#include <functional>

#include "source/estimate/calibration.hpp"

namespace joules::record {

/// Measures CPU + DRAM power at rest and under rising load, for `seconds_per_load` each.
/// Throws Error unless they are measured.
source::CalibrationResult calibrate(double seconds_per_load,
                                    const std::function<void(double load)>& on_next_load);

}  // namespace joules::record
