// Turns runs into verdicts, without touching files or clocks.
#pragma once

#include <optional>

#include "compare/comparison.hpp"

namespace joules::compare {

struct AnalysisOptions {
  /// Run N of each series belongs with run N of the reference.
  bool paired = false;
  double margin = 0.02;
  /// By default the first of program, total, package and seconds that every series has.
  std::optional<Metric> metric;
};

/// Throws Error if `paired` is asked of series of different lengths.
Comparison analyse(Trial trial, const AnalysisOptions& options);

/// Holds each interval of the main metric against 1 + `limit`. Throws Error if a series lacks that metric.
Gate judge_gate(const Comparison& comparison, double limit);

}  // namespace joules::compare
