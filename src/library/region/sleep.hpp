// Regions take only wall-clock timestamps, and a thread has one CPU clock. If it was off the CPU for part of
// a window, something else must say in which regions: they are those in which threads are found asleep.
#pragma once

#include <cstdint>
#include <vector>

#include "attribute/window.hpp"

namespace joules::region {

/// What one thread did between two looks at it.
struct ThreadUsage {
  struct PathTime {
    std::uint32_t path = 0;
    double seconds = 0;
  };

  double seconds() const;
  /// Whether it matters where it slept.
  bool is_ambiguous() const;

  std::vector<PathTime> path_times;
  double cpu_seconds = 0;
};

class SleepTally {
 public:
  void add(std::uint32_t path, bool was_asleep);
  /// One activity for each path. Their CPU times add up to the thread's.
  std::vector<attribute::Activity> divide_cpu_time(const ThreadUsage& thread_usage) const;

 private:
  double asleep_fraction(std::uint32_t path) const;

  struct Looks {
    double all = 0;
    double asleep = 0;
  };
  std::vector<Looks> looks_;
};

}  // namespace joules::region
