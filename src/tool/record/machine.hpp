// Readings of the machine alone, while no program is measured.
#pragma once

#include <functional>

#include "source/diagnosis.hpp"
#include "source/estimate/calibration.hpp"

namespace joules::record {

/// Opens every source, and watches the counters for long enough to tell a live one from a frozen one.
source::Diagnosis diagnose();
/// The one that `joules profile` would choose.
source::SourceStatus find_sampler();

/// Measures CPU + DRAM power at rest and under rising load, for `seconds_per_load` each.
/// Throws Error unless they are measured.
source::CalibrationResult calibrate(double seconds_per_load,
                                    const std::function<void(double load)>& on_next_load);

}  // namespace joules::record
