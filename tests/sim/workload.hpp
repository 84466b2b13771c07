// For programs that run on a simulated machine: work that declares its power.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>

#include "sim/shared.hpp"

namespace sim {

inline std::int64_t now_ns() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

class Workload {
 public:
  /// Joins the machine under JOULES_ROOT. Without one, the work is still done.
  Workload() : shared_(map_shared()) {}

  /// Keeps a CPU busy until it has run for `seconds`, which adds `watts` to the machine's first package and
  /// to an account. Time off the CPU draws nothing. Always inlined, so that the caller is the leaf of each
  /// stack.
  [[gnu::always_inline]] void burn(double watts, double seconds, std::size_t account = 0) const {
    constexpr std::int64_t longest_turn_ns = 200'000;
    // A turn takes about 10 µs, or a quarter of a call that is shorter.
    const int rounds = static_cast<int>(std::clamp(seconds * 2.5e8, 50.0, 10'000.0));
    std::int64_t previous_ns = now_ns();
    for (auto left_ns = static_cast<std::int64_t>(seconds * 1e9); left_ns > 0;) {
      std::uint64_t state = 1;
      for (int i = 0; i < rounds; ++i) {
        state = state * 6364136223846793005U + 1;
        asm volatile("" : "+r"(state));
      }
      const std::int64_t turn_end_ns = now_ns();
      const std::int64_t ran_ns = turn_end_ns - previous_ns;
      previous_ns = turn_end_ns;
      if (ran_ns > longest_turn_ns) continue;
      left_ns -= ran_ns;
      declare(watts, ran_ns, account);
    }
  }

  /// For work of one's own that ran for that long.
  [[gnu::always_inline]] void declare(double watts, std::int64_t ran_ns, std::size_t account = 0) const {
    if (shared_ == nullptr) return;
    Account& charged = shared_->accounts[account];
    charged.nanojoules.fetch_add(static_cast<std::uint64_t>(watts * static_cast<double>(ran_ns)),
                                 std::memory_order_relaxed);
    charged.cpu_ns.fetch_add(ran_ns, std::memory_order_relaxed);
  }

 private:
  Shared* shared_;
};

}  // namespace sim
