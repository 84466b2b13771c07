#include "cluster/counter_relay.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

namespace joules::cluster {
namespace {

// Enough of the shortest readings to reach back over the longest.
constexpr std::size_t max_recent_readings = 256;

}  // namespace

std::vector<RankInterval> cover_time(std::vector<RankInterval> candidates) {
  std::sort(candidates.begin(), candidates.end(), [](const RankInterval& a, const RankInterval& b) {
    return std::tie(a.start_ns, a.member) < std::tie(b.start_ns, b.member);
  });
  std::vector<RankInterval> intervals;
  for (auto next = candidates.begin(); next != candidates.end();) {
    const std::int64_t now_ns =
        intervals.empty() ? next->start_ns : std::max(next->start_ns, intervals.back().end_ns);
    RankInterval longest = *next;
    for (; next != candidates.end() && next->start_ns <= now_ns; ++next) {
      if (next->end_ns > longest.end_ns) longest = *next;
    }
    if (longest.end_ns > now_ns) intervals.push_back({longest.member, now_ns, longest.end_ns});
  }
  return intervals;
}

CounterRelay::CounterRelay(std::vector<RankInterval> intervals, bool steps_between_readings)
    : intervals_(std::move(intervals)), steps_between_readings_(steps_between_readings) {}

std::optional<TimedJoules> CounterRelay::add(std::uint32_t member, TimedJoules reading) {
  const auto interval =
      std::partition_point(intervals_.begin(), intervals_.end(),
                           [&](const RankInterval& earlier) { return earlier.end_ns < reading.end_ns; });
  if (interval == intervals_.end() || interval->member != member || reading.end_ns < interval->start_ns)
    return std::nullopt;
  if (reading.start_ns < interval->start_ns)
    reading = {interval->start_ns, reading.end_ns, joules_after(interval->start_ns, reading)};
  if (recent_.size() == max_recent_readings) recent_.pop_front();
  return recent_.emplace_back(reading);
}

// Power often drops just where a rank ends, so the reading is not cut in proportion: what the last interval
// counted in the same time is taken off it.
double CounterRelay::joules_after(std::int64_t cut_ns, const TimedJoules& reading) const {
  if (std::isnan(reading.joules)) return NAN;
  double joules = reading.joules;
  std::int64_t uncounted_ns = reading.end_ns - reading.start_ns;
  for (const TimedJoules& counted : recent_) {
    const std::int64_t shared_ns = counted.end_ns - std::max(counted.start_ns, reading.start_ns);
    if (shared_ns <= 0 || std::isnan(counted.joules)) continue;
    const double part =
        static_cast<double>(shared_ns) / static_cast<double>(counted.end_ns - counted.start_ns);
    joules -= steps_between_readings_ ? counted.joules : part * counted.joules;
    uncounted_ns -= shared_ns;
  }
  const std::int64_t rest_ns = reading.end_ns - cut_ns;
  if (joules <= 0 || rest_ns <= 0) return 0;
  return joules * static_cast<double>(rest_ns) / static_cast<double>(std::max(uncounted_ns, rest_ns));
}

}  // namespace joules::cluster
