// Two-sided rank tests. Tied values share their mean rank, and p comes from the permutation distribution of
// those very ranks, so it is exact with ties too. Beyond the sizes below it is the normal approximation.
#pragma once

#include <cmath>
#include <cstddef>
#include <vector>

namespace joules::compare {

inline constexpr std::size_t most_exact_pairs = 200;
inline constexpr std::size_t most_exact_values = 100;

struct RankTest {
  double statistic = NAN;
  double p_value = NAN;
};

/// Wilcoxon's, on pairs; equal ones are dropped. The statistic is the smaller of the two rank sums.
RankTest signed_rank_test(const std::vector<double>& first, const std::vector<double>& second);
/// Mann and Whitney's. The statistic is U of `first`.
RankTest rank_sum_test(const std::vector<double>& first, const std::vector<double>& second);

/// Cliff's delta: the share of all pairs of values in which `first` is the larger, less the share in which it
/// is the smaller.
double cliffs_delta(const std::vector<double>& first, const std::vector<double>& second);

/// The smallest p that each test can give.
double least_signed_rank_p(std::size_t pairs);
double least_rank_sum_p(std::size_t first_count, std::size_t second_count);

/// Holm's step-down adjustment. NaN stays NaN, and does not count as a test.
std::vector<double> holm_adjust(const std::vector<double>& p_values);

}  // namespace joules::compare
