#include "store/window_joiner.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace joules::store {
namespace {

constexpr std::int64_t shortest_span_ns = 18'000'000;
// A checkpoint ends a joined window anyway, after about a second.
constexpr std::int64_t longest_span_ns = 64 * shortest_span_ns;
// The log counts whole nanoseconds.
constexpr double rounding_seconds = 1e-10;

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

// A kind's sites are dealt out to its threads in one sweep, which takes few activities more than the sites
// alone. The threads' order changes from window to window, so that each gets the kind's mix over time.
void WindowJoiner::pool(const profile::TaskTable& tasks) {
  struct Pool {
    std::map<std::uint32_t, attribute::Activity> by_site;
    std::map<std::uint32_t, double> seconds_by_task;
  };
  const std::vector<std::uint32_t> kinds = tasks.kind_of_task();
  std::map<std::uint32_t, Pool> pools;
  for (const attribute::Activity& activity : std::exchange(activities_, {})) {
    Pool& pool = pools[activity.task < kinds.size() ? kinds[activity.task] : 0];
    pool.by_site[activity.site].cpu_seconds += activity.cpu_seconds;
    pool.by_site[activity.site].noise_seconds += activity.noise_seconds;
    pool.seconds_by_task[activity.task] += activity.cpu_seconds;
  }
  ++pooled_windows_;
  for (auto& [kind, pool] : pools) {
    std::vector<std::pair<std::uint32_t, double>> unfilled(pool.seconds_by_task.begin(),
                                                           pool.seconds_by_task.end());
    std::rotate(unfilled.begin(),
                unfilled.begin() + static_cast<std::ptrdiff_t>(pooled_windows_ % unfilled.size()),
                unfilled.end());
    for (auto& [site, rest] : pool.by_site) {
      while (rest.cpu_seconds > 0) {
        auto& [task, room_seconds] = unfilled.back();
        const bool fits = unfilled.size() == 1 || rest.cpu_seconds <= room_seconds + rounding_seconds;
        const double seconds = fits ? rest.cpu_seconds : room_seconds;
        activities_.push_back({0, seconds, site, task, std::exchange(rest.noise_seconds, 0)});
        rest.cpu_seconds -= seconds;
        room_seconds -= seconds;
        if (room_seconds <= rounding_seconds && unfilled.size() > 1) unfilled.pop_back();
      }
    }
  }
}

std::optional<attribute::Window> WindowJoiner::take(const profile::TaskTable& tasks) {
  if (!joined_) return std::nullopt;
  if (is_pooling_) pool(tasks);
  const auto key = [](const attribute::Activity& activity) {
    return std::pair(activity.site, activity.task);
  };
  std::sort(activities_.begin(), activities_.end(),
            [&](const attribute::Activity& a, const attribute::Activity& b) { return key(a) < key(b); });
  std::vector<attribute::Activity>& merged = joined_->activities;
  merged.clear();
  for (const attribute::Activity& activity : activities_) {
    if (merged.empty() || key(merged.back()) != key(activity))
      merged.push_back({.site = activity.site, .task = activity.task});
    merged.back().cpu_seconds += activity.cpu_seconds;
    merged.back().noise_seconds += activity.noise_seconds;
  }
  activities_.clear();
  return std::exchange(joined_, {});
}

void WindowJoiner::adapt(double bytes_per_second) {
  is_pooling_ |= bytes_per_second > most_bytes_per_second && span_ns_ == longest_span_ns;
  if (bytes_per_second > most_bytes_per_second)
    span_ns_ = std::clamp(2 * span_ns_, shortest_span_ns, longest_span_ns);
  if (bytes_per_second < most_bytes_per_second / 3) span_ns_ = span_ns_ > shortest_span_ns ? span_ns_ / 2 : 0;
}

}  // namespace joules::store
