#include "attribute/power_limit.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "stats/moments.hpp"

namespace joules::attribute {
namespace {

// Under a steady load, real counters show a block's power within about one per cent either way.
constexpr double band_ratio = 1.025;
// The counter's steps move a single window's power by up to half of this.
constexpr double most_window_deviation = 0.1;
constexpr double least_plateau_share = 0.12;
constexpr double least_plateau_blocks = 10;
constexpr double least_held_back = 0.04;

}  // namespace

Plateau::Plateau(std::span<const Block> blocks) : blocks_(blocks) {
  std::vector<double> watts;
  for (const Block& block : blocks) watts.push_back(block.joules() / block.seconds);
  std::sort(watts.begin(), watts.end());
  for (auto low = watts.begin(); low != watts.end(); ++low) {
    const auto count = static_cast<std::size_t>(std::upper_bound(low, watts.end(), band_ratio * *low) - low);
    if (count < block_count_) continue;
    block_count_ = count;
    low_watts_ = *low;
  }
}

bool Plateau::contains(const Block& block) const {
  const double watts = block.joules() / block.seconds;
  return low_watts_ <= watts && watts <= band_ratio * low_watts_;
}

// Phases that alternate quickly also make blocks of equal power, but their windows differ.
bool Plateau::is_flat() const {
  std::vector<double> deviations;
  for (const Block& block : blocks_) {
    if (!contains(block)) continue;
    for (const Window& window : block.windows)
      deviations.push_back(std::abs(window.joules / window.seconds() - low_watts_));
  }
  return stats::percentile(deviations, 0.5) <= most_window_deviation * low_watts_;
}

std::vector<Block> Plateau::blocks_off() const {
  const bool matters =
      static_cast<double>(block_count_) >=
      std::max(least_plateau_blocks, least_plateau_share * static_cast<double>(blocks_.size()));
  std::vector<Block> off;
  if (matters && is_flat())
    std::copy_if(blocks_.begin(), blocks_.end(), std::back_inserter(off),
                 [&](const Block& block) { return !contains(block); });
  return off;
}

bool Plateau::holds_back(const PowerWeights& weights) const {
  double drawn_joules = 0;
  double demanded_joules = 0;
  for (const Block& block : blocks_) {
    if (!contains(block)) continue;
    drawn_joules += block.joules();
    demanded_joules += weights.static_watts * block.seconds + weights.other_watts * block.other_cpu_seconds;
    for (const Window& window : block.windows) {
      demanded_joules += weights.mean_watts * window.profiler_cpu_seconds;
      for (const Activity& activity : window.activities)
        demanded_joules += weights.watts_of(activity) * activity.cpu_seconds;
    }
  }
  return demanded_joules > (1 + least_held_back) * drawn_joules;
}

}  // namespace joules::attribute
