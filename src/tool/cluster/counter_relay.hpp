// All ranks of a node read the same counter. It is counted once by believing one rank at a time, which hands
// over to another when it ends.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

namespace joules::cluster {

/// The time in which one rank read a counter.
struct RankInterval {
  std::uint32_t member = 0;
  std::int64_t start_ns = 0;
  std::int64_t end_ns = 0;
};

/// The fewest intervals that cover the candidates' time, in order, each cut to start where the last ends.
std::vector<RankInterval> cover_time(std::vector<RankInterval> candidates);

struct TimedJoules {
  std::int64_t start_ns = 0;
  std::int64_t end_ns = 0;
  double joules = 0;
};

class CounterRelay {
 public:
  /// With `steps_between_readings`, a reading holds whole steps from any time in it, as a GPU's does.
  CounterRelay(std::vector<RankInterval> intervals, bool steps_between_readings);

  /// The part of a member's reading that has not been counted yet. An interval's readings must all come
  /// before the next interval's own.
  std::optional<TimedJoules> add(std::uint32_t member, TimedJoules reading);

 private:
  double joules_after(std::int64_t cut_ns, const TimedJoules& reading) const;

  std::vector<RankInterval> intervals_;
  bool steps_between_readings_;
  std::deque<TimedJoules> recent_;
};

}  // namespace joules::cluster
