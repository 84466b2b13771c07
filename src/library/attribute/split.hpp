#pragma once

#include <vector>

#include "attribute/power_weights.hpp"
#include "attribute/window.hpp"

namespace joules::attribute {

/// None is negative, and together they are the window's joules.
struct WindowShares {
  /// The share of each of Window::activities, in their order.
  std::vector<double> activity_joules;
  double profiler_joules = 0;
  double other_joules = 0;
  double idle_joules = 0;
};

/// Divides the measured energy of each of the block's windows. Static power goes to whatever ran, by CPU
/// time, and to idle for the time in which nothing did.
std::vector<WindowShares> split(const Block& block, const PowerWeights& weights);

}  // namespace joules::attribute
