#include "attribute/split.hpp"

#include <algorithm>
#include <cmath>

namespace joules::attribute {
namespace {

// Keeps the noise of an idle window from being billed to the microseconds in which something ran.
constexpr double baseline_error_fraction = 0.02;

// The clock says how long other processes ran in a block, and the energy that is left over says when.
std::vector<double> place_other_seconds(const Block& block, const PowerWeights& weights) {
  std::vector<double> placed;
  double implied_seconds = 0;
  for (const Window& window : block.windows) {
    double spare_joules = window.joules - weights.static_watts * window.seconds() -
                          weights.mean_watts * window.profiler_cpu_seconds;
    for (const Activity& activity : window.activities)
      spare_joules -= weights.watts_of(activity) * activity.cpu_seconds;
    placed.push_back(weights.other_watts > 0 ? std::max(0.0, spare_joules) / weights.other_watts : 0);
    implied_seconds += placed.back();
  }
  const double clocked = block.other_cpu_seconds;
  // Time that the energy does not show is spread evenly, but energy without time stays unexplained.
  const double allowed = clocked + std::min(clocked, other_clock_step_seconds);
  const double scale = implied_seconds > allowed ? allowed / implied_seconds : 1;
  const double unseen_seconds = std::max(
      0.0, clocked - implied_seconds - (implied_seconds > clocked / 2 ? other_clock_step_seconds : 0));
  for (std::size_t i = 0; i < placed.size(); ++i) {
    placed[i] = placed[i] * scale +
                (block.seconds > 0 ? unseen_seconds * block.windows[i].seconds() / block.seconds : 0);
  }
  return placed;
}

WindowShares split_window(const Window& window, double other_seconds, const PowerWeights& weights) {
  const double outside_seconds = other_seconds + window.profiler_cpu_seconds;
  const double cpu_seconds = window.program_cpu_seconds() + outside_seconds;
  if (window.seconds() <= 0 || cpu_seconds <= 0) {
    return {.activity_joules = std::vector<double>(window.activities.size()), .idle_joules = window.joules};
  }
  // When others ran is not known: take it as independent of the program.
  const double idle_seconds = std::max(0.0, window.seconds() - window.running_seconds) *
                              std::max(0.0, 1 - outside_seconds / window.seconds());
  const bool has_baseline = !std::isnan(weights.baseline_watts);
  const double static_share_watts =
      has_baseline ? 0 : weights.static_watts * (window.seconds() - idle_seconds) / cpu_seconds;
  const double least_watts = 0.01 * (weights.mean_watts + static_share_watts) + 1e-12;
  const auto weigh = [&](double watts, double seconds) {
    return std::max(least_watts, watts + static_share_watts) * seconds;
  };

  WindowShares shares{
      .profiler_joules = weigh(weights.mean_watts, window.profiler_cpu_seconds),
      .other_joules = weigh(weights.other_watts, other_seconds),
      .idle_joules = idle_seconds * (has_baseline ? baseline_error_fraction * weights.baseline_watts
                                                  : weights.static_watts)};
  double total = shares.profiler_joules + shares.other_joules + shares.idle_joules;
  shares.activity_joules.reserve(window.activities.size());
  for (const Activity& activity : window.activities) {
    total += shares.activity_joules.emplace_back(weigh(weights.watts_of(activity), activity.cpu_seconds));
  }

  const double baseline_joules =
      has_baseline ? std::min(window.joules, weights.baseline_watts * window.seconds()) : 0;
  const double scale = (window.joules - baseline_joules) / total;
  for (double& joules : shares.activity_joules) joules *= scale;
  shares.profiler_joules *= scale;
  shares.other_joules *= scale;
  shares.idle_joules = shares.idle_joules * scale + baseline_joules;
  return shares;
}

}  // namespace

std::vector<WindowShares> split(const Block& block, const PowerWeights& weights) {
  const std::vector<double> other_seconds = place_other_seconds(block, weights);
  std::vector<WindowShares> shares;
  shares.reserve(block.windows.size());
  for (std::size_t i = 0; i < block.windows.size(); ++i)
    shares.push_back(split_window(block.windows[i], other_seconds[i], weights));
  return shares;
}

}  // namespace joules::attribute
