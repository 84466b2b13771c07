#pragma once

#include <vector>

#include "attribute/window.hpp"

namespace joules::region {

/// All windows so far, joined into a bounded number of periods: what merging a node's ranks needs of them.
class WindowHistory {
 public:
  struct Period {
    double seconds = 0;
    double joules = 0;
    double program_cpu_seconds = 0;
    double profiler_cpu_seconds = 0;
    double other_cpu_seconds = 0;

    Period& operator+=(const Period& next);
  };

  void add(const attribute::Window& window);
  const std::vector<Period>& periods() const { return periods_; }

 private:
  std::vector<Period> periods_;
  double least_seconds_ = 0.008;
};

}  // namespace joules::region
