#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "meter/interval.hpp"

namespace joules::microbench {

/// A moment at which the slowest counter in the total had just stepped, and so was up to date.
struct Edge {
  std::int64_t ns = 0;
  /// The energy of the domains in the total, since the start.
  double joules = 0;
  /// False if the counter stood still for so long that the wait was given up.
  bool is_step = true;
};

class EdgeFinder {
 public:
  explicit EdgeFinder(const std::shared_ptr<meter::Machine>& machine);

  /// Reads once, to learn the counters' pace. True when each has shown it or stands still.
  bool learn_steps();
  /// The slowest in the total: as documented, until learn_steps() has seen better.
  std::int64_t step_ns() const { return step_ns_; }
  /// The time that the quickest reading so far took.
  std::int64_t read_cost_ns() const { return read_cost_ns_; }
  std::uint64_t reads() const { return reads_; }
  bool has_slow_sensor() const;

  /// Calls `wait` between readings until the next edge, which it gives up on after `patience_ns`.
  template <typename Wait>
  Edge await_edge(std::int64_t patience_ns, Wait wait) {
    const std::int64_t deadline_ns = read() + patience_ns;
    if (!pacer_) return latest_edge(true);
    for (const double before = pacer_joules();;) {
      wait();
      const bool is_late = read() > deadline_ns;
      if (is_late || pacer_joules() != before) return latest_edge(pacer_joules() != before);
    }
  }
  /// Makes the latest edge the start, and returns it.
  Edge restart();
  /// The measurement from the start to the latest edge.
  Measurement measurement() const { return intervals_.result(); }

 private:
  struct Pace {
    std::size_t sensor = 0;
    double joules = 0;
    int steps = 0;
    std::int64_t moved_ns = 0;
  };

  std::int64_t read();
  void choose_pacer();
  double pacer_joules() const { return intervals_.interval_joules(*pacer_); }
  Edge latest_edge(bool is_step) const;

  meter::Intervals intervals_;
  std::vector<Pace> in_total_;
  /// The slowest counter. A model or a power reading has no steps to wait for.
  std::optional<std::size_t> pacer_;
  std::int64_t step_ns_ = 0;
  std::int64_t read_ns_;
  std::int64_t read_cost_ns_ = INT64_MAX;
  std::uint64_t reads_ = 0;
};

}  // namespace joules::microbench
