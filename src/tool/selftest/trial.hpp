// Three kernels that are measured alone, and then profiled together.
#pragma once

#include <vector>

#include "selftest/kernels.hpp"

namespace joules::selftest {

using ByKernel = std::array<double, kernel_count>;

/// The profile of all kernels together, each of which ran equally long.
struct Mix {
  double call_seconds = 0;
  ByKernel joules{};
  ByKernel margin_joules{};
  ByKernel seconds{};
  std::array<bool, kernel_count> is_resolved{};
};

struct Trial {
  /// The power with each kernel alone, which was measured twice.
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
