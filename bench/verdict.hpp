#pragma once

#include <cstdio>
#include <string>
#include <vector>

#include "stats/moments.hpp"

namespace bench {

inline double median(const std::vector<double>& values) { return joules::stats::percentile(values, 0.5); }

/// Prints a target's line, and returns `met`.
inline bool verdict(const std::string& target, bool met) {
  std::printf("- %s: %s\n", target.c_str(), met ? "met" : "MISSED");
  return met;
}

}  // namespace bench
