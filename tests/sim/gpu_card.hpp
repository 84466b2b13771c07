// An NVIDIA GPU whose true energy is known, and its sensor.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <random>
#include <vector>

#include "sim/shared.hpp"

namespace sim {

/// The sensors' timing is that which Yang, Adámek and Armour measured (arXiv 2312.02741).
struct CardSpec {
  double rest_watts = 60;
  double step_seconds = 0.1;
  /// The last part of each step that the power reading averages.
  double gauge_seconds = 0.1;
  /// Whether the counter only adds up that reading. For real cards, that is not known.
  bool counts_the_gauge = false;
  double delay_seconds = 0.003;
  /// The standard deviation of each step's reading, as a share of it.
  double noise = 0.01;
  /// Two kernels at once draw from their mean, at 0, to their sum, at 1.
  double additivity = 1;
};

inline constexpr CardSpec turing{.step_seconds = 0.101};
inline constexpr CardSpec a100{.step_seconds = 0.101, .gauge_seconds = 0.025, .counts_the_gauge = true};

class GpuCard {
 public:
  GpuCard(const CardSpec& spec, std::int64_t start_ns, unsigned seed = 1)
      : spec_(spec), now_ns_(start_ns), step_end_ns_(start_ns + to_ns(spec.step_seconds)), random_(seed) {}

  /// Time of it that has passed already is left out.
  void add(const GpuWork& work) { queue_.push_back(work); }

  /// Moves to the end of each step that the sensor has shown by then.
  void advance(std::int64_t time_ns) {
    for (; step_end_ns_ + to_ns(spec_.delay_seconds) <= time_ns; step_end_ns_ += to_ns(spec_.step_seconds)) {
      const double unseen_joules = run_until(step_end_ns_ - to_ns(spec_.gauge_seconds));
      const double seen_joules = run_until(step_end_ns_);
      const double error = 1 + spec_.noise * normal_(random_);
      gauge_watts_ = error * seen_joules / spec_.gauge_seconds;
      counter_joules_ +=
          spec_.counts_the_gauge ? gauge_watts_ * spec_.step_seconds : error * (unseen_joules + seen_joules);
    }
  }
  std::int64_t next_step_ns() const { return step_end_ns_ + to_ns(spec_.delay_seconds); }

  double counter_joules() const { return counter_joules_; }
  double gauge_watts() const { return gauge_watts_; }
  /// What an account's kernels added, and an equal part of the power at rest while they ran.
  double true_joules(std::size_t account) const { return true_joules_.at(account); }

 private:
  static std::int64_t to_ns(double seconds) { return std::llround(seconds * 1e9); }

  double run_until(std::int64_t time_ns) {
    std::erase_if(queue_, [&](const GpuWork& work) { return work.end_ns <= now_ns_; });
    std::stable_sort(queue_.begin(), queue_.end(), [](auto& a, auto& b) { return a.start_ns < b.start_ns; });
    double joules = 0;
    std::vector<GpuWork> running;
    for (auto next = queue_.begin(); now_ns_ < time_ns;) {
      for (; next != queue_.end() && next->start_ns <= now_ns_; ++next) running.push_back(*next);
      std::erase_if(running, [&](const GpuWork& work) { return work.end_ns <= now_ns_; });
      std::int64_t until_ns = next != queue_.end() ? std::min(time_ns, next->start_ns) : time_ns;
      for (const GpuWork& work : running) until_ns = std::min(until_ns, work.end_ns);
      joules += draw(running, static_cast<double>(until_ns - now_ns_) * 1e-9);
      now_ns_ = until_ns;
    }
    return joules;
  }

  double draw(const std::vector<GpuWork>& running, double seconds) {
    if (running.empty()) return spec_.rest_watts * seconds;
    const double part = 1 / static_cast<double>(running.size());
    double joules = 0;
    for (const GpuWork& work : running) {
      const double added_watts = work.added_watts * (spec_.additivity + (1 - spec_.additivity) * part);
      const double own_joules = (added_watts + spec_.rest_watts * part) * seconds;
      true_joules_.at(work.account) += own_joules;
      joules += own_joules;
    }
    return joules;
  }

  CardSpec spec_;
  std::int64_t now_ns_;
  std::int64_t step_end_ns_;
  std::vector<GpuWork> queue_;
  std::mt19937 random_;
  std::normal_distribution<double> normal_;
  double counter_joules_ = 1000;
  double gauge_watts_ = spec_.rest_watts;
  std::array<double, gpu_account_count> true_joules_{};
};

}  // namespace sim
