#include "record/window_filler.hpp"

#include <algorithm>
#include <utility>

#include "os/system.hpp"

namespace joules::record {

namespace {

// A thread that has been silent for this long counts as new again.
constexpr std::int64_t forget_after_ns = os::second_ns;
// Time that no sample saw is found on the process's clock within this long.
constexpr std::int64_t found_within_ns = 100'000'000;
// The standard deviation of a place that is anywhere within one period, in periods.
constexpr double uniform_deviation = 0.29;

std::int64_t length_ns(const SiteInterval& interval) { return interval.end_ns - interval.begin_ns; }

std::pair<std::uint32_t, std::uint32_t> site_and_task(const auto& time) { return {time.site, time.task}; }

}  // namespace

bool WindowFiller::add_time(SiteInterval interval) {
  interval.begin_ns = std::max<std::int64_t>(interval.begin_ns, 0);
  if (length_ns(interval) <= 0) return false;
  if (interval.thread == 0) {
    intervals_.push_back(interval);
    return false;
  }
  later_intervals_.push(interval);
  const auto [entry, is_new] = threads_.try_emplace(interval.thread);
  draw_noise(is_new ? newcomers_ : entry->second, interval);
  if (is_new) entry->second = newcomers_;
  return is_new;
}

// The draw is the thread's even samples less its odd ones, summed as steps from each sample to the next. It
// is 0 while they agree, and as large as the real error where calls are so short that they are independent.
void WindowFiller::draw_noise(Thread& thread, const SiteInterval& next) {
  const SiteInterval latest = std::exchange(thread.latest, next);
  const std::int64_t period_ns = std::min(length_ns(latest), length_ns(next));
  thread.sign = -thread.sign;
  const bool agree = latest.fit_path == next.fit_path;
  const double seconds = thread.sign * os::to_seconds(period_ns) * (agree ? uniform_deviation : 0.5);
  // After a sleep, it is not known either on which side of it the time between the two was spent.
  const bool has_slept = next.begin_ns - latest.end_ns > period_ns / 2;
  if (period_ns == 0 || (agree && !has_slept)) return;
  noise_.push({site_and_task(latest),
               has_slept ? latest.end_ns - 1 : std::min(latest.end_ns, next.begin_ns) - 1, -seconds});
  noise_.push(
      {site_and_task(next), has_slept ? next.begin_ns : std::min(latest.end_ns, next.begin_ns) - 1, seconds});
}

// The window's activities are in the order of their sites and tasks.
void WindowFiller::take_noise(attribute::Window& window) {
  for (; !noise_.empty() && noise_.top().time_ns < window.end_ns; noise_.pop()) {
    const Noise& noise = noise_.top();
    const auto activity = std::partition_point(
        window.activities.begin(), window.activities.end(),
        [&](const attribute::Activity& each) { return site_and_task(each) < noise.site_and_task; });
    if (activity != window.activities.end() && site_and_task(*activity) == noise.site_and_task)
      activity->noise_seconds += static_cast<float>(noise.seconds);
  }
  std::erase_if(threads_, [&](const auto& entry) {
    return entry.second.latest.end_ns < window.end_ns - forget_after_ns;
  });
}

// Short threads leave gaps between their samples, which would otherwise count as idle. Returns what it
// filled.
std::int64_t WindowFiller::fill_gaps(std::int64_t gaps_ns, std::int64_t end_ns,
                                     std::vector<SiteInterval>& inside) {
  std::int64_t filled_ns = 0;
  for (SiteInterval& later : intervals_) {
    if (later.thread != 0 || later.begin_ns > end_ns + found_within_ns) continue;
    const std::int64_t taken_ns = std::min(length_ns(later), gaps_ns - filled_ns);
    if (taken_ns <= 0) continue;
    inside.push_back({later.site, later.fit_path, 0, taken_ns, 0, later.task});
    later.begin_ns += taken_ns;
    filled_ns += taken_ns;
  }
  return filled_ns;
}

void WindowFiller::fill(attribute::Window& window, bool is_last) {
  for (; !later_intervals_.empty() && (is_last || later_intervals_.top().begin_ns < window.end_ns);
       later_intervals_.pop())
    intervals_.push_back(later_intervals_.top());
  std::vector<SiteInterval> inside;
  inside.reserve(intervals_.size());
  for (SiteInterval& interval : intervals_) {
    const std::int64_t cut_ns = is_last ? interval.end_ns : std::min(interval.end_ns, window.end_ns);
    if (interval.begin_ns >= cut_ns) continue;
    inside.push_back({interval.site, interval.fit_path, interval.begin_ns, cut_ns, 0, interval.task});
    interval.begin_ns = cut_ns;
  }
  std::erase_if(intervals_,
                [](const SiteInterval& interval) { return interval.begin_ns == interval.end_ns; });

  std::sort(inside.begin(), inside.end(),
            [](const SiteInterval& a, const SiteInterval& b) { return a.begin_ns < b.begin_ns; });
  std::int64_t running_ns = 0;
  std::int64_t covered_until_ns = 0;
  for (const SiteInterval& interval : inside) {
    running_ns += std::max<std::int64_t>(0, interval.end_ns - std::max(interval.begin_ns, covered_until_ns));
    covered_until_ns = std::max(covered_until_ns, interval.end_ns);
  }
  const std::int64_t gaps_ns = window.end_ns - window.start_ns - running_ns;
  if (gaps_ns > 0 && gaps_ns <= running_ns) running_ns += fill_gaps(gaps_ns, window.end_ns, inside);
  window.running_seconds = std::min(window.seconds(), os::to_seconds(running_ns));

  std::sort(inside.begin(), inside.end(),
            [](const SiteInterval& a, const SiteInterval& b) { return site_and_task(a) < site_and_task(b); });
  std::int64_t site_ns = 0;
  for (std::size_t i = 0; i < inside.size(); ++i) {
    site_ns += inside[i].end_ns - inside[i].begin_ns;
    if (i + 1 < inside.size() && site_and_task(inside[i + 1]) == site_and_task(inside[i])) continue;
    window.add_activity({inside[i].fit_path, os::to_seconds(site_ns), inside[i].site, inside[i].task});
    site_ns = 0;
  }
  take_noise(window);
}

}  // namespace joules::record
