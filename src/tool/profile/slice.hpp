#pragma once

#include <cstdint>
#include <vector>

#include "attribute/window.hpp"

namespace joules::profile {

/// What the machine did between two readings.
struct Slice {
  /// Since the measurement began.
  std::int64_t start_ns = 0;
  std::int64_t end_ns = 0;
  /// NaN for a domain whose reading failed.
  std::vector<double> domain_joules;
  double gpu_joules = 0;
  /// Until the program's activities are added, its time counts as other processes'.
  attribute::Window window;

  void add_activity(const attribute::Activity& activity) {
    window.activities.push_back(activity);
    window.other_cpu_seconds -= activity.cpu_seconds;
  }
};

}  // namespace joules::profile
