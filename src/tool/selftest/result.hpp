// What `joules selftest` finds out about a machine. Powers are those of the CPU and DRAM.
#pragma once

#include <cmath>
#include <string>
#include <vector>

#include "domain/warning.hpp"
#include "joules/joules.hpp"
#include "selftest/kernels.hpp"

namespace joules::selftest {

using ByKernel = std::array<double, kernel_count>;

struct CounterSteps {
  /// The median time between two changes of the counters, and the standard deviation of that time.
  double step_seconds = NAN;
  double jitter_seconds = NAN;
};

/// The profile of all kernels together, each of which ran equally long.
struct Mix {
  double call_seconds = 0;
  ByKernel joules{};
  ByKernel margin_joules{};
  ByKernel cpu_seconds{};
  std::array<bool, kernel_count> is_resolved{};
};

struct Result {
  /// The measurement of a kernel, which names the machine and its domains.
  Measurement measurement;
  std::string sampler;
  domain::Warnings warnings;
  CounterSteps steps;
  /// The standard deviation of the power of the profiler's windows under a steady load, over its mean.
  double noise = NAN;
  double window_seconds = NAN;
  double idle_watts = NAN;
  /// What the first busy core adds beyond what the second does. NaN with one CPU.
  double wake_watts = NAN;
  /// The machine's power with each kernel alone, which was measured twice.
  std::array<ByKernel, 2> rounds_watts{};
  /// None if the kernels differ too little.
  std::vector<Mix> mixes;

  ByKernel kernel_watts() const;
  /// The share of the energy that the two rounds place differently: how well the truth itself is known.
  double truth_error() const;
  bool kernels_differ() const;
  /// The share of the energy that lies with the wrong kernel if it is divided in these proportions.
  double misplaced(const ByKernel& parts) const;
  /// Whether the kernel's interval holds its true share.
  bool is_covered(const Mix& mix, std::size_t kernel) const;
};

}  // namespace joules::selftest
