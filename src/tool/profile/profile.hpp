// A profile as a value. Its slices are not here but in its file, so that memory does not follow the run's
// length.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "attribute/power_weights.hpp"
#include "cluster/job.hpp"
#include "profile/call_table.hpp"
#include "profile/run.hpp"

namespace joules::profile {

struct Cost {
  double joules = 0;
  double cpu_seconds = 0;

  Cost& operator+=(const Cost& other) {
    joules += other.joules;
    cpu_seconds += other.cpu_seconds;
    return *this;
  }
};

struct SiteCost {
  std::uint32_t site = 0;
  Cost cost;
};

struct Sampling {
  /// "perf" or "signal"; empty for `joules run`, whose program is one site.
  std::string sampler;
  std::int64_t period_ns = 0;
  std::uint64_t total = 0;
  std::uint64_t lost = 0;
  std::uint64_t truncated = 0;
};

enum class Attribution { fit, time };

struct Profile {
  Run run;
  int pid = 0;
  std::int64_t start_unix_ns = 0;
  /// In the order of Slice::domain_joules.
  std::vector<std::string> domain_names;
  Sampling sampling;
  Attribution attribution = Attribution::fit;
  /// The prefixes that choose `app`.
  std::vector<std::string> filters;
  /// A Slice's activities have a site as their tag.
  CallTable calls;
  attribute::PowerWeights weights;
  /// One for each site, in order. They add up to the ledger's `program`.
  std::vector<SiteCost> costs;
  /// If it is the sum of a job's ranks.
  std::optional<cluster::Job> job;
};

}  // namespace joules::profile
