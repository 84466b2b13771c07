// A profile as a value: a program's energy by the places in its code.
#pragma once

#include "attribute/attributor.hpp"
#include "profile/call_table.hpp"

namespace joules::profile {

using attribute::Attribution;
using attribute::Cost;

struct SiteCost {
  std::uint32_t site = 0;
  Cost cost;
};

struct Sampling {
  /// "perf", "signal" or "joularjx".
  std::string sampler;
  /// 0 if another tool's files do not say.
  std::int64_t period_ns = 0;
  std::uint64_t total = 0;
  std::uint64_t lost = 0;
  std::uint64_t truncated = 0;
};

struct Profile {
  Sampling sampling;
  Attribution attribution = Attribution::fit;
  /// The prefixes that choose `app`.
  std::vector<std::string> filters;
  CallTable calls;
  /// One for each site, in order.
  std::vector<SiteCost> costs;
  /// The sum of the costs, which is the program's share.
  Cost total;
  /// A copy of PowerWeights::path_errors_watts.
  std::vector<attribute::PowerWeights::ErrorDraws> path_errors_watts;
};

}  // namespace joules::profile
