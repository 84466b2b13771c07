// How fast perf samples, and into how much locked memory.
// "Large machines" in docs/reference/commands.md gives the reasons.
#pragma once

#include <cstdint>
#include <optional>

namespace joules::sample {

/// Not a round number, so that it keeps step with no timer of the program.
inline constexpr double usual_frequency_hz = 503;
inline constexpr std::size_t smallest_ring_bytes = 128 << 10;

struct PerfBudget {
  /// The number of CPUs that the job may use, each of which gets a ring.
  std::size_t cpu_count = 1;
  /// `ulimit -l`, unless it does not bind this process.
  std::optional<std::uint64_t> locked_limit_bytes;
  /// Unless the user left the rate to Joules.
  std::optional<double> frequency_hz;
};

struct PerfPlan {
  double frequency_hz = 0;
  std::size_t ring_bytes = 0;
};

/// `most_ring_bytes` is for another try, after the kernel has refused larger rings.
PerfPlan plan_perf(const PerfBudget& budget, std::size_t most_ring_bytes = SIZE_MAX);

}  // namespace joules::sample
