// The expected statistics and p-values are SciPy 1.10's; bench/scipy_agreement.py names its calls.
#include <set>

#include "compare/rank_statistics.hpp"
#include "compare/ratio_interval.hpp"
#include "sim/trials.hpp"
#include "support/support.hpp"

namespace test {
namespace {

using namespace joules::compare;
using Values = std::vector<double>;

const Values tied_a = {12, 15, 9, 20, 17, 11, 14, 18, 13, 16};
const Values tied_b = {10, 15, 12, 16, 15, 11, 10, 13, 14, 12};
const Values distinct_a = {10.1, 12.7, 9.3, 14.8, 11.6, 13.5, 10.9, 12.2};
const Values distinct_b = {9.0, 12.9, 8.6, 12.5, 11.2, 11.7, 11.4, 9.5};

Values first(const Values& values, int count) { return {values.begin(), values.begin() + count}; }

void expect_test(const RankTest& test, double statistic, double p_value) {
  EXPECT_EQ(test.statistic, statistic);
  EXPECT_NEAR(test.p_value, p_value, 1e-12);
}

TEST(RankTests, AgreeWithSciPyWithoutTies) {
  expect_test(signed_rank_test(distinct_a, distinct_b), 4, 0.0546875);
  expect_test(rank_sum_test(distinct_a, first(distinct_b, 6)), 30, 0.4908424908424909);
}

TEST(RankTests, AgreeWithSciPyOnTiesAndZeros) {
  expect_test(signed_rank_test(tied_a, tied_b), 5, 0.0703125);
  expect_test(rank_sum_test(tied_a, first(tied_b, 7)), 46.5, 0.2796174413821473);
}

TEST(RankTests, AgreeWithSciPyOnLargeSamples) {
  Values a;
  Values b;
  for (int i = 0; i < 300; ++i) {
    a.push_back(i * 7 % 23 + 1);
    b.push_back(i * 5 % 21 + 1);
  }
  expect_test(signed_rank_test(a, b), 18328.5, 0.07947453006710403);
  expect_test(rank_sum_test(a, b), 48835.5, 0.07058382392062801);
}

TEST(RankTests, TiesSurviveAChangeOfUnit) {
  const auto in_joules = [](Values microjoules) {
    for (double& value : microjoules) value = (value + 137e6) / 1e6;
    return microjoules;
  };
  expect_test(signed_rank_test(in_joules(tied_a), in_joules(tied_b)), 5, 0.0703125);
}

TEST(RankTests, EqualSamplesShowNoDifference) {
  expect_test(signed_rank_test(tied_a, tied_a), 0, 1);
  expect_test(rank_sum_test({0, 0, 0}, {0, 0}), 3, 1);
}

TEST(RankTests, HolmRaisesEachPByItsPlaceAndKeepsTheirOrder) {
  using testing::DoubleEq;
  EXPECT_THAT(holm_adjust({0.04, 0.01, NAN, 0.03, 0.9}),
              ElementsAre(DoubleEq(0.09), DoubleEq(0.04), testing::IsNan(), DoubleEq(0.09), DoubleEq(0.9)));
}

TEST(RatioInterval, AgreesWithSciPysStudentT) {
  EXPECT_NEAR(paired_ratio_interval(distinct_a, distinct_b).low, 1.0072904942, 1e-8);
  EXPECT_NEAR(paired_ratio_interval(distinct_a, distinct_b).high, 1.1916997493, 1e-8);
  EXPECT_NEAR(independent_ratio_interval(distinct_a, distinct_b).low, 0.9322531451, 1e-8);
  EXPECT_NEAR(independent_ratio_interval(distinct_a, distinct_b).high, 1.2876200372, 1e-8);
  EXPECT_TRUE(std::isnan(independent_ratio_interval({1}, {1, 2}).low));
  EXPECT_TRUE(std::isnan(paired_ratio_interval({1, 2}, {0, 0}).low));
}

TEST(RunOrder, GivesEveryCommandTheSameMeanPositionInManyOrders) {
  RunOrder order({{.members = {0, 1, 2, 3}}}, 7);
  std::set<std::vector<std::size_t>> seen;
  for (int block = 0; block < 20; ++block) {
    std::vector<std::size_t> position_sums(4);
    for (int round = 0; round < 2; ++round) {
      const std::vector<std::size_t>& turns = *seen.insert(order.next_round()).first;
      for (std::size_t position = 0; position < turns.size(); ++position)
        position_sums[turns[position]] += position;
    }
    EXPECT_THAT(position_sums, testing::Each(3));
  }
  EXPECT_GT(seen.size(), 10);
}

constexpr int trials = 1000;

TEST(SimulatedTrials, IdenticalCommandsRarelyDifferEvenUnderDrift) {
  for (const double drift : {0.0, 0.01}) {
    const sim::Rates rates = sim::simulate({.noise = sim::normal_noise(0.02), .drift = drift}, trials);
    EXPECT_LE(rates.any_difference, 0.05) << drift;
  }
}

TEST(SimulatedTrials, DriftPicksAWinnerWithoutInterleaving) {
  const sim::TrialScene scene{.noise = sim::normal_noise(0.02), .drift = 0.01, .interleaved = false};
  EXPECT_GT(sim::simulate(scene, 100).any_difference, 0.9);
}

TEST(SimulatedTrials, AFivePercentGapIsFoundAndCovered) {
  for (const bool interleaved : {true, false}) {
    const sim::Rates rates = sim::simulate(
        {.noise = sim::normal_noise(0.02), .true_ratio = 1.05, .interleaved = interleaved}, trials);
    EXPECT_GE(rates.more, 0.9) << interleaved;
    EXPECT_NEAR(rates.covered, 0.95, 0.02) << interleaved;
  }
}

TEST(SimulatedTrials, AStudyOfTwelveCellsRarelyErrsInAnyMetricAndFindsTheGap) {
  sim::TrialScene scene{
      .noise = sim::normal_noise(0.02), .drift = 0.01, .is_study = true, .study_rounds = rounds_for_study(8)};
  EXPECT_LE(sim::simulate(scene, 200).any_difference, 0.05);
  scene.true_ratio = 1.05;
  EXPECT_GE(sim::simulate(scene, 100).more, 0.9);
}

TEST(SimulatedTrials, SameNeedsEvidenceAndNotJustALargeP) {
  EXPECT_GT(sim::simulate({.noise = sim::normal_noise(0.005)}, 200).same, 0.95);
  EXPECT_LT(sim::simulate({.noise = sim::normal_noise(0.1)}, 200).same, 0.01);
  EXPECT_LE(sim::simulate({.noise = sim::normal_noise(0.005), .true_ratio = 1.02}, trials).same, 0.05);
}

}  // namespace
}  // namespace test
