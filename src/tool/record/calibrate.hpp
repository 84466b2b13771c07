#pragma once

#include <functional>
#include <string>
#include <vector>

#include "domain/context.hpp"
#include "source/estimate/calibration.hpp"

namespace joules::experiment {

struct CalibrationResult {
  source::Calibration calibration;
  std::vector<std::string> warnings;
  meter::Context context;
};

/// Measures CPU + DRAM power at rest and under rising load, for `seconds_per_load` each.
/// Throws Error unless they are measured.
CalibrationResult calibrate(double seconds_per_load, const std::function<void(double load)>& on_next_load);

}  // namespace joules::experiment
