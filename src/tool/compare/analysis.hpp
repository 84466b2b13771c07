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
  /// They are compared besides the usual ones, and a study's table has them beside the main one.
  Metrics more_metrics;
  /// If there are any, they stand in for the usual ones.
  Metrics recorded_metrics;
  /// Only series that agree in these parameters are compared.
  std::vector<std::string> within;
};

/// The even number of rounds, from ten on, that leaves a study of so many tests as much room for Holm's
/// adjustment as ten leave two commands.
std::size_t rounds_for_study(std::size_t test_count);

/// Throws Error if `paired` is asked of series of different lengths, or `within` does not suit them.
Comparison analyse(Trial trial, const AnalysisOptions& options);

}  // namespace joules::compare
