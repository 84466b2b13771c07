// Two ways to count the joules and the calls between edges, while the code runs without a break.
#pragma once

#include <cstdint>
#include <memory>

#include "joules/joules.hpp"
#include "microbench/batches.hpp"
#include "microbench/edges.hpp"
#include "stats/ratio_estimate.hpp"

namespace joules::microbench {

struct SamplingPlan {
  /// A sample ends at the first edge after this long.
  std::int64_t sample_ns = 0;
  std::int64_t budget_ns = 0;
  /// How long to wait for an edge.
  std::int64_t patience_ns = 0;
  double relative_margin = 0;
};

struct Samples {
  stats::RatioEstimate joules_per_call;
  Measurement measurement;
  /// The time in which the code stood still for readings.
  double reading_seconds = 0;
};

/// Reads between short batches, so that no second CPU wakes. For counters that are quick to read.
Samples sample_between_batches(Batches& batches, EdgeFinder& edges, const SamplingPlan& plan);

/// A second thread times the edges, and the calls up to each are interpolated. For long batches and slow
/// readings, which would leave a GPU idle if they took turns.
Samples sample_beside_batches(Batches& batches, const std::shared_ptr<EdgeFinder>& edges,
                              const SamplingPlan& plan);

}  // namespace joules::microbench
