// How far a fitted power may be off, and whether the run told it from the others' at all.
#pragma once

#include <array>
#include <cstddef>

namespace joules::attribute {

/// On one real processor, kernels differ this many times in what they add for each core.
inline constexpr double real_power_ratio = 7;
/// The standard deviation of a function's power about the program's mean, as a share of that mean, where
/// nothing tells more.
inline constexpr double real_power_spread = 0.5;

/// Student's t for a spread that is known from eight draws.
inline constexpr double deviations_in_margin = 2.3;

/// Errors that a power could plausibly have. Each draw goes with the same draw of every other power, so that
/// errors which cancel in a sum do so here too.
struct PowerErrors {
  static constexpr std::size_t draw_count = 8;
  using Draws = std::array<float, draw_count>;

  Draws fitted{};
  /// The errors that time shares would have in the same draws.
  Draws unfitted{};

  /// The signs are Walsh functions, so that any eight neighbouring members are exactly independent.
  static double sign_in_draw(std::size_t member, std::size_t draw);

  void add(const PowerErrors& other, double factor);
  double fitted_variance() const;
};

struct PowerDoubt {
  /// The standard deviation of the error that the power leaves in the energy.
  double deviation_joules = 0;
  bool is_resolved = false;
};

/// For a part of the program that ran for `time_share` of its CPU time. The errors are in joules, and all 0
/// if nothing was fitted.
PowerDoubt judge_power(const PowerErrors& errors_joules, double time_share, double program_joules);

}  // namespace joules::attribute
