#include "attribute/blend.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

namespace joules::attribute {
namespace {

// The share of the differences between powers that dividing window by window may level.
constexpr double most_flattening = 0.03;

// That share is the variance which sampling gives a window's modelled power, over the variance of the powers
// that ran. Time in which nothing ran counts as a power of 0.
bool is_noisy(const Block& block, const PowerWeights& weights) {
  double noise_squares = 0;
  double cpu_seconds = 0;
  double joules = 0;
  double watts_times_joules = 0;
  for (const Window& window : block.windows) {
    double noise_joules = 0;
    for (const Activity& activity : window.activities) {
      const double watts = weights.watts_of(activity);
      noise_joules += watts * activity.noise_seconds;
      cpu_seconds += activity.cpu_seconds;
      joules += watts * activity.cpu_seconds;
      watts_times_joules += watts * watts * activity.cpu_seconds;
    }
    noise_squares += noise_joules * noise_joules;
  }
  const double spread_squares = watts_times_joules * std::max(cpu_seconds, block.seconds) - joules * joules;
  const auto windows = static_cast<double>(block.windows.size());
  return noise_squares > 0 && noise_squares * windows > most_flattening * spread_squares;
}

}  // namespace

void blend_if_noisy(Block& block, const PowerWeights& weights) {
  if (block.seconds <= 0 || !is_noisy(block, weights)) return;
  std::map<std::pair<std::uint32_t, std::uint32_t>, Activity> mix;
  double running_seconds = 0;
  for (const Window& window : block.windows) {
    running_seconds += window.running_seconds;
    for (const Activity& activity : window.activities) {
      Activity& sum = mix.try_emplace({activity.site, activity.task},
                                      Activity{activity.path, 0, activity.site, activity.task})
                          .first->second;
      sum.cpu_seconds += activity.cpu_seconds;
      sum.noise_seconds = std::hypot(sum.noise_seconds, activity.noise_seconds);
    }
  }
  for (Window& window : block.windows) {
    const double share = window.seconds() / block.seconds;
    window.running_seconds = share * running_seconds;
    window.activities.clear();
    for (const auto& [place, activity] : mix) {
      Activity& part = window.activities.emplace_back(activity);
      part.cpu_seconds *= share;
      part.noise_seconds *= std::sqrt(static_cast<float>(share));
    }
  }
}

}  // namespace joules::attribute
