#include "store/window_joiner.hpp"

#include <algorithm>
#include <utility>

namespace joules::store {
namespace {

constexpr std::int64_t shortest_span_ns = 18'000'000;
// A checkpoint ends a joined window anyway, after about a second.
constexpr std::int64_t longest_span_ns = 64 * shortest_span_ns;

}  // namespace

bool WindowJoiner::add(const attribute::Window& window) {
  activities_.insert(activities_.end(), window.activities.begin(), window.activities.end());
  if (joined_) {
    joined_->extend(window);
  } else {
    joined_ = window;
  }
  return joined_->end_ns - joined_->start_ns >= span_ns_;
}

std::optional<attribute::Window> WindowJoiner::take() {
  if (!joined_) return std::nullopt;
  std::sort(activities_.begin(), activities_.end(),
            [](const attribute::Activity& a, const attribute::Activity& b) { return a.site < b.site; });
  std::vector<attribute::Activity>& merged = joined_->activities;
  merged.clear();
  for (const attribute::Activity& activity : activities_) {
    if (merged.empty() || merged.back().site != activity.site) merged.push_back({.site = activity.site});
    merged.back().cpu_seconds += activity.cpu_seconds;
    merged.back().noise_seconds += activity.noise_seconds;
  }
  activities_.clear();
  return std::exchange(joined_, {});
}

void WindowJoiner::adapt(double bytes_per_second) {
  if (bytes_per_second > most_bytes_per_second)
    span_ns_ = std::clamp(2 * span_ns_, shortest_span_ns, longest_span_ns);
  if (bytes_per_second < most_bytes_per_second / 3) span_ns_ = span_ns_ > shortest_span_ns ? span_ns_ / 2 : 0;
}

}  // namespace joules::store
