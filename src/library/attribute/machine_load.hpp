#pragma once

#include <span>

#include "attribute/window.hpp"

namespace joules::attribute {

/// The machine over a whole run.
struct MachineLoad {
  explicit MachineLoad(std::span<const Block> blocks);

  double mean_watts = 0;
  /// The power that a tenth of the windows lie below.
  double low_watts = 0;
  /// Busy CPUs on average: of the program with its profiler, and of other processes.
  double own_cpus = 0;
  double other_cpus = 0;
  /// Other processes hardly ever keep fewer busy.
  double steady_other_cpus = 0;
  /// Whether they vary by more than their clocks' noise. Fitting to noise would find a power of zero.
  bool own_cpus_vary = false;
  bool other_cpus_vary = false;

  double busy_cpus() const { return own_cpus + other_cpus; }
};

}  // namespace joules::attribute
