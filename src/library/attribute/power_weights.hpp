#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "attribute/power_errors.hpp"
#include "attribute/window.hpp"

namespace joules::attribute {

/// The powers by which a window's measured energy is divided. All but the first two are per busy CPU.
struct PowerWeights {
  /// The machine draws this power whether or not anything runs.
  double static_watts = 1;
  /// If not NaN, this much goes to idle at all times, and static power is not shared out.
  double baseline_watts = NAN;
  double mean_watts = 0;
  double other_watts = 0;
  std::vector<double> path_watts;
  /// One for each path, or none.
  std::vector<PowerErrors> path_errors_watts;
  /// The 95 % margin of the program's energy, as a share of the whole pool's. NaN if it is not known.
  double program_margin_share = NAN;
  /// What each task adds to the power of the paths that it runs, and the errors of its power with them.
  std::vector<double> task_watts;
  std::vector<PowerErrors> task_errors_watts;

  /// Divides by CPU time alone.
  static PowerWeights by_time(double baseline_watts) {
    if (std::isnan(baseline_watts)) return {};
    return {.static_watts = baseline_watts,
            .baseline_watts = baseline_watts,
            .mean_watts = baseline_watts,
            .other_watts = baseline_watts};
  }
  double watts_of(std::uint32_t path) const {
    return path < path_watts.size() ? path_watts[path] : mean_watts;
  }
  double watts_of(const Activity& activity) const {
    return watts_of(activity.path) + (activity.task < task_watts.size() ? task_watts[activity.task] : 0);
  }
};

}  // namespace joules::attribute
