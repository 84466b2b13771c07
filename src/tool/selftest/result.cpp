#include "selftest/result.hpp"

#include "stats/moments.hpp"

namespace joules::selftest {

// Percentiles leave out the gaps in which the reading thread did not get to look.
CounterSteps CounterSteps::of(const std::vector<double>& gaps_seconds) {
  return {stats::percentile(gaps_seconds, 0.5),
          (stats::percentile(gaps_seconds, 0.84) - stats::percentile(gaps_seconds, 0.16)) / 2};
}

}  // namespace joules::selftest
