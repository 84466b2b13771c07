// The input of attribution: what the machine drew between two readings, and what ran meanwhile.
#pragma once

#include <cstdint>
#include <vector>

namespace joules::attribute {

struct Activity {
  /// A call path, or anything else that may draw a power of its own. Numbered from 0; may repeat in a window.
  std::uint32_t path = 0;
  double cpu_seconds = 0;
  /// The ledger adds up by each of these: where in the code it was, and who ran it: a thread or a rank.
  std::uint32_t site = 0;
  std::uint32_t task = 0;
  /// One draw of the error that sampling may have left in cpu_seconds, of either sign. 0 if it was timed.
  float noise_seconds = 0;
};

struct Window {
  /// Times count from the start of the measurement.
  std::int64_t start_ns = 0;
  std::int64_t end_ns = 0;
  /// The energy of the pool that is divided among the activities.
  double joules = 0;
  std::vector<Activity> activities;
  /// The time in which at least one of the activities ran.
  double running_seconds = 0;
  double profiler_cpu_seconds = 0;
  /// Its clock steps every 10 ms, so only a block's sum means anything, and one window's may be negative.
  double other_cpu_seconds = 0;
  /// The energy of the GPUs in the total, which is not divided.
  double gpu_joules = 0;
  /// The energy of each readable domain, in name order; NaN where a reading failed.
  std::vector<double> domain_joules;

  double seconds() const { return static_cast<double>(end_ns - start_ns) * 1e-9; }
  double program_cpu_seconds() const;
  /// Until it is added here, an activity's time counts as other processes'.
  void add_activity(const Activity& activity);
  /// Takes in the window that follows it. Their activities become one.
  void extend(const Window& next);
};

inline constexpr double least_block_seconds = 0.095;
inline constexpr double other_clock_step_seconds = 0.01;

/// Consecutive windows, long enough together for other processes' time to mean something.
struct Block {
  std::vector<Window> windows;
  double seconds = 0;
  double other_cpu_seconds = 0;
  /// Its activities were timed, not sampled, so even a small change in their sum is real.
  bool is_timed = false;

  double joules() const;
};

/// For bounds on memory: in activities, with a window counted as four.
std::size_t size_of(const Block& block);

class BlockBuilder {
 public:
  /// True when a block is ready to take.
  bool add(Window window);
  /// The windows added since the last call, if any. Each of `process_count` recordings that were joined into
  /// them may have put some of its CPU time into the wrong block.
  Block take(std::size_t process_count = 1);
  double seconds() const { return block_.seconds; }

 private:
  // The clock's rounding alone, which can be most of a short run, must not make a neighbour.
  Block block_{.other_cpu_seconds = -other_clock_step_seconds};
};

}  // namespace joules::attribute
