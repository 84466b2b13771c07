#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

namespace joules::attribute {

/// The powers by which a window's measured energy is divided. All but the first two are per busy CPU.
struct PowerWeights {
  static constexpr std::size_t error_draw_count = 8;
  using ErrorDraws = std::array<float, error_draw_count>;

  /// The machine draws this power whether or not anything runs.
  double static_watts = 1;
  /// If not NaN, this much goes to idle at all times, and static power is not shared out.
  double baseline_watts = NAN;
  double mean_watts = 0;
  double other_watts = 0;
  std::vector<double> path_watts;
  /// For each path, errors that its power could plausibly have, jointly with the others'. May be empty.
  std::vector<ErrorDraws> path_errors_watts;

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
};

}  // namespace joules::attribute
