// bench's interval, on seeded noise.
#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "stats/ratio_estimate.hpp"

namespace joules {
namespace {

// Stops as bench does: at a margin of 1 %, or after 70 samples.
double coverage(double relative_noise, double correlation) {
  constexpr int trials = 2000;
  constexpr double true_ratio = 3;
  std::mt19937 random(1);
  std::normal_distribution<double> normal;
  int covered = 0;
  for (int trial = 0; trial < trials; ++trial) {
    stats::RatioEstimate estimate;
    for (double noise = normal(random); !estimate.is_within(0.01) && estimate.samples() < 70;) {
      noise = correlation * noise + std::sqrt(1 - correlation * correlation) * normal(random);
      const double calls = 1000 + 100 * normal(random);
      estimate.add(true_ratio * calls * (1 + relative_noise * noise), calls);
    }
    covered += std::abs(estimate.ratio() - true_ratio) <= estimate.margin_95() ? 1 : 0;
  }
  return static_cast<double>(covered) / trials;
}

TEST(RatioEstimate, ItsIntervalCoversTheTruthNineteenTimesInTwentyWhereverItStops) {
  for (const double noise : {0.002, 0.02, 0.03, 0.2}) EXPECT_NEAR(coverage(noise, 0), 0.95, 0.02) << noise;
  EXPECT_GT(coverage(0.2, 0.5), 0.89);
}

}  // namespace
}  // namespace joules
