// The input of the power fit: what the machine drew between two readings, and what ran meanwhile.
#pragma once

#include <cstdint>
#include <vector>

namespace joules::attribute {

struct Activity {
  /// A call path, or anything else that may draw a power of its own. Numbered from 0; may repeat in a window.
  std::uint32_t path = 0;
  double cpu_seconds = 0;
  /// The caller's own label, which the fit and the split leave alone.
  std::uint32_t tag = 0;
};

struct Window {
  double seconds = 0;
  /// CPU + DRAM.
  double joules = 0;
  std::vector<Activity> activities;
  /// The part of `seconds` in which at least one of the activities ran.
  double running_seconds = 0;
  double profiler_cpu_seconds = 0;
  /// From a clock that steps every 10 ms: only a block's sum means anything, and one window's may be
  /// negative.
  double other_cpu_seconds = 0;

  double program_cpu_seconds() const;
};

inline constexpr double least_block_seconds = 0.095;
inline constexpr double other_clock_step_seconds = 0.01;

/// Consecutive windows, long enough together for other processes' time to mean something.
struct Block {
  std::vector<Window> windows;
  double seconds = 0;
  double other_cpu_seconds = 0;
};

class BlockBuilder {
 public:
  /// True when a block is ready to take.
  bool add(Window window);
  /// The windows added since the last call, if any.
  Block take();

 private:
  // The clock's rounding alone, which can be most of a short run, must not make a neighbour.
  Block block_{.other_cpu_seconds = -other_clock_step_seconds};
};

}  // namespace joules::attribute
