// Picks one metric's numbers out of a series of runs.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "compare/comparison.hpp"

namespace joules::compare {

struct MetricSample {
  /// One for each run; NaN where a run lacks a part of the metric.
  std::vector<double> values;
  /// The domains that were added up. Two samples can be compared only if these agree.
  std::set<std::string> domains;
  /// The worst quality among the values.
  Quality quality = Quality::measured;
  /// No run has a value for one of the metric's domains.
  bool lacks_a_domain = false;
  /// For `net`: the idle power that was taken off, and how far its error may shift the mean, at 95 %.
  double baseline_watts = NAN;
  double baseline_margin = 0;

  std::vector<double> valid_values() const;
};

MetricSample sample_metric(const Series& series, Metric metric, bool per_work);

bool has_external_beside_total(const Series& series);

/// Names each run that is left out of a metric, and each domain of the total that no run has.
domain::Warnings describe_gaps(const Series& series, bool per_work);

}  // namespace joules::compare
