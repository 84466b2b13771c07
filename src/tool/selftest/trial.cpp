#include "selftest/trial.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace joules::selftest {
namespace {

// Counting a few thousand samples alone misplaces about this much.
constexpr double least_telling_difference = 0.01;
constexpr double least_times_the_truths_error = 3;

double sum(const ByKernel& parts) { return std::accumulate(parts.begin(), parts.end(), 0.0); }

double distance(const ByKernel& a, const ByKernel& b) {
  double difference = 0;
  for (std::size_t kernel = 0; kernel < kernel_count; ++kernel)
    difference += std::abs(a[kernel] / sum(a) - b[kernel] / sum(b));
  return difference / 2;
}

}  // namespace

ByKernel Trial::kernel_watts() const {
  ByKernel watts{};
  for (std::size_t kernel = 0; kernel < kernel_count; ++kernel)
    watts[kernel] = std::midpoint(rounds_watts[0][kernel], rounds_watts[1][kernel]);
  return watts;
}

double Trial::truth_error() const { return distance(rounds_watts[0], rounds_watts[1]); }

bool Trial::kernels_differ() const {
  return misplaced({1, 1, 1}) >=
         std::max(least_telling_difference, least_times_the_truths_error * truth_error());
}

double Trial::misplaced(const ByKernel& parts) const { return distance(parts, kernel_watts()); }

bool Trial::is_covered(const Mix& mix, std::size_t kernel) const {
  const double true_joules = sum(mix.joules) * kernel_watts()[kernel] / sum(kernel_watts());
  return std::abs(mix.joules[kernel] - true_joules) <= mix.margin_joules[kernel];
}

}  // namespace joules::selftest
