#include "compare/rank_statistics.hpp"

#include <algorithm>
#include <numeric>

namespace joules::compare {
namespace {

// Ranks are doubled, so that the mean rank of a tie is a whole number.
using DoubledRanks = std::vector<std::size_t>;

std::vector<double> joined(std::vector<double> first, const std::vector<double>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

// Counts that tie in microjoules must still tie after being scaled and added up.
double rounding_error(const std::vector<double>& values) {
  double largest = 0;
  for (const double value : values) largest = std::max(largest, std::abs(value));
  return 1e-14 * largest;
}

std::vector<std::size_t> rising_order(const std::vector<double>& values) {
  std::vector<std::size_t> order;
  for (std::size_t index = 0; index < values.size(); ++index) {
    if (!std::isnan(values[index])) order.push_back(index);
  }
  std::sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) { return values[a] < values[b]; });
  return order;
}

DoubledRanks rank(const std::vector<double>& values, double tolerance) {
  const std::vector<std::size_t> order = rising_order(values);
  DoubledRanks ranks(values.size());
  for (std::size_t begin = 0, end = 0; begin < order.size(); begin = end) {
    end = begin + 1;
    while (end < order.size() && values[order[end]] - values[order[begin]] <= tolerance) ++end;
    for (std::size_t tied = begin; tied < end; ++tied) ranks[order[tied]] = begin + end + 1;
  }
  return ranks;
}

double squares_about(const DoubledRanks& ranks, double centre) {
  double sum = 0;
  for (const std::size_t rank : ranks) sum += std::pow(static_cast<double>(rank) - centre, 2);
  return sum;
}

// `ways[sum]` counts the permutations that give that sum.
double twice_the_smaller_tail(const std::vector<double>& ways, std::size_t observed) {
  const auto at = ways.begin() + static_cast<std::ptrdiff_t>(observed);
  const double below = std::accumulate(ways.begin(), at, 0.0);
  const double above = std::accumulate(at + 1, ways.end(), 0.0);
  return std::min(1.0, 2 * (*at + std::min(below, above)) / (below + *at + above));
}

double normal_p(double distance, double variance) {
  return distance > 0 && variance > 0 ? std::erfc(distance / std::sqrt(2 * variance)) : 1;
}

std::vector<double> ways_to_sum_any(const DoubledRanks& ranks) {
  std::vector<double> ways = {1};
  for (const std::size_t rank : ranks) {
    ways.resize(ways.size() + rank);
    for (std::size_t sum = ways.size() - 1; sum >= rank; --sum) ways[sum] += ways[sum - rank];
  }
  return ways;
}

std::vector<double> ways_to_sum(const DoubledRanks& ranks, std::size_t chosen) {
  const std::size_t largest_sum = 2 * ranks.size() * chosen;
  std::vector<std::vector<double>> ways(chosen + 1, std::vector<double>(largest_sum + 1));
  ways[0][0] = 1;
  for (std::size_t seen = 0; seen < ranks.size(); ++seen) {
    for (std::size_t count = std::min(seen + 1, chosen); count > 0; --count) {
      for (std::size_t sum = ranks[seen]; sum <= 2 * ranks.size() * count; ++sum)
        ways[count][sum] += ways[count - 1][sum - ranks[seen]];
    }
  }
  return ways[chosen];
}

}  // namespace

RankTest signed_rank_test(const std::vector<double>& first, const std::vector<double>& second) {
  if (first.empty()) return {};
  const double tolerance = rounding_error(joined(first, second));
  std::vector<double> sizes;
  std::vector<bool> is_positive;
  for (std::size_t pair = 0; pair < first.size(); ++pair) {
    const double difference = first[pair] - second[pair];
    if (std::abs(difference) <= tolerance) continue;
    sizes.push_back(std::abs(difference));
    is_positive.push_back(difference > 0);
  }
  const DoubledRanks ranks = rank(sizes, tolerance);
  std::size_t positive = 0;
  std::size_t negative = 0;
  for (std::size_t pair = 0; pair < ranks.size(); ++pair)
    (is_positive[pair] ? positive : negative) += ranks[pair];
  const std::size_t smaller = std::min(positive, negative);
  return {
      static_cast<double>(smaller) / 2,
      ranks.size() <= most_exact_pairs
          ? twice_the_smaller_tail(ways_to_sum_any(ranks), smaller)
          : normal_p(static_cast<double>(std::max(positive, negative) - smaller), squares_about(ranks, 0))};
}

RankTest rank_sum_test(const std::vector<double>& first, const std::vector<double>& second) {
  if (first.empty() || second.empty()) return {};
  const std::vector<double> all = joined(first, second);
  const DoubledRanks ranks = rank(all, rounding_error(all));
  const std::size_t sum =
      std::accumulate(ranks.begin(), ranks.begin() + std::ssize(first), static_cast<std::size_t>(0));
  const auto m = static_cast<double>(first.size());
  const auto n = static_cast<double>(second.size());
  const double u = (static_cast<double>(sum) - m * (m + 1)) / 2;
  if (all.size() <= most_exact_values)
    return {u, twice_the_smaller_tail(ways_to_sum(ranks, first.size()), sum)};
  const double variance = m * n / ((m + n) * (m + n - 1)) * squares_about(ranks, m + n + 1) / 4;
  return {u, normal_p(std::abs(u - m * n / 2) - 0.5, variance)};
}

double cliffs_delta(const std::vector<double>& first, const std::vector<double>& second) {
  const std::vector<double> all = joined(first, second);
  const DoubledRanks ranks = rank(all, rounding_error(all));
  const auto m = static_cast<double>(first.size());
  const auto n = static_cast<double>(second.size());
  return (std::accumulate(ranks.begin(), ranks.begin() + std::ssize(first), 0.0) - m * (m + n + 1)) / (m * n);
}

double least_signed_rank_p(std::size_t pairs) {
  return std::min(1.0, 2 * std::pow(0.5, static_cast<double>(pairs)));
}

double least_rank_sum_p(std::size_t first_count, std::size_t second_count) {
  double p = 2;
  for (std::size_t k = 1; k <= first_count; ++k)
    p *= static_cast<double>(k) / static_cast<double>(second_count + k);
  return std::min(1.0, p);
}

std::vector<double> holm_adjust(const std::vector<double>& p_values) {
  const std::vector<std::size_t> order = rising_order(p_values);
  std::vector<double> adjusted = p_values;
  double highest = 0;
  for (std::size_t step = 0; step < order.size(); ++step) {
    highest = std::max(highest, static_cast<double>(order.size() - step) * p_values[order[step]]);
    adjusted[order[step]] = std::min(1.0, highest);
  }
  return adjusted;
}

}  // namespace joules::compare
