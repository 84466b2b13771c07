#include "attribute/gpu_mix.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "stats/moments.hpp"

namespace joules::attribute {
namespace {

// From one such stretch to the next, a loop's times differ by less than one of its turns.
constexpr double mix_stretch_seconds = 0.75;
constexpr double least_change_of_a_mix = 0.15;
// Nor do they ever get further than that ahead of their mean rate, or behind it.
constexpr double least_drift_of_a_mix_seconds = 0.45;

// The sum over the sites of the range of their time so far, less what their mean rate would give.
double drift_seconds(const GpuPool& pool, const std::vector<std::size_t>& busy) {
  struct Drift {
    double rate = 0;
    double seconds = 0;
    double lowest = 0;
    double highest = 0;
  };
  std::map<std::uint32_t, Drift> sites;
  double whole_seconds = 0;
  for (const std::size_t index : busy) whole_seconds += pool.windows[index].seconds();
  for (const std::size_t index : busy) {
    for (const GpuActivity& each : pool.windows[index].activities)
      sites[each.site].rate += each.shared_seconds / whole_seconds;
  }
  double elapsed_seconds = 0;
  for (const std::size_t index : busy) {
    elapsed_seconds += pool.windows[index].seconds();
    for (const GpuActivity& each : pool.windows[index].activities) {
      Drift& site = sites[each.site];
      site.seconds += each.shared_seconds;
      site.lowest = std::min(site.lowest, site.seconds - site.rate * elapsed_seconds);
      site.highest = std::max(site.highest, site.seconds - site.rate * elapsed_seconds);
    }
  }
  double sum = 0;
  for (const auto& [number, site] : sites) sum += site.highest - site.lowest;
  return sum;
}

}  // namespace

bool keeps_changing(const GpuPool& pool, const std::vector<std::size_t>& busy) {
  std::vector<double> changes;
  std::map<std::uint32_t, double> earlier;
  std::map<std::uint32_t, double> latest;
  double seconds = 0;
  for (const std::size_t index : busy) {
    const GpuWindow& window = pool.windows[index];
    for (const GpuActivity& activity : window.activities) latest[activity.site] += activity.shared_seconds;
    seconds += window.seconds();
    if (seconds < mix_stretch_seconds) continue;
    const bool is_first = earlier.empty();
    for (auto& [site, time] : latest) earlier[site] -= time /= seconds;
    double change = 0;
    for (const auto& [site, share] : earlier) change += std::abs(share);
    if (!is_first) changes.push_back(change);
    earlier = std::exchange(latest, {});
    seconds = 0;
  }
  return stats::percentile(changes, 0.5) > least_change_of_a_mix &&
         drift_seconds(pool, busy) > least_drift_of_a_mix_seconds;
}

}  // namespace joules::attribute
