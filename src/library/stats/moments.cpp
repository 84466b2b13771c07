#include "stats/moments.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <span>

namespace joules::stats {
namespace {

std::span<const double> nearest_values(std::span<const double> values, std::size_t index, std::size_t reach) {
  const std::size_t count = std::min(values.size(), 2 * reach + 1);
  return values.subspan(std::min(index - std::min(index, reach), values.size() - count), count);
}

}  // namespace

void Moments::add(double value) {
  const double before = value - mean_;
  mean_ += before / static_cast<double>(++count_);
  squares_ += before * (value - mean_);
}

double Moments::standard_deviation() const {
  return count_ < 2 ? NAN : std::sqrt(squares_ / static_cast<double>(count_ - 1));
}

double Moments::margin_95() const {
  return count_ < 2
             ? NAN
             : student_t_975(count_ - 1) * standard_deviation() / std::sqrt(static_cast<double>(count_));
}

double student_t_975(std::size_t degrees_of_freedom) {
  constexpr std::array<double, 5> few = {NAN, 12.7062, 4.3027, 3.1824, 2.7764};
  if (degrees_of_freedom < few.size()) return few[degrees_of_freedom];
  // The Cornish-Fisher series around the normal distribution's percentile.
  const double inverse = 1 / static_cast<double>(degrees_of_freedom);
  return 1.959964 + inverse * (2.372272 + inverse * (2.822499 + inverse * 2.555850));
}

double percentile(std::vector<double> values, double fraction) {
  if (values.empty()) return 0;
  const auto rank =
      values.begin() + static_cast<std::ptrdiff_t>(fraction * static_cast<double>(values.size() - 1));
  std::nth_element(values.begin(), rank, values.end());
  return *rank;
}

std::vector<double> moving_means(const std::vector<double>& values, std::size_t reach) {
  std::vector<double> means(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::span<const double> nearest = nearest_values(values, i, reach);
    means[i] = std::accumulate(nearest.begin(), nearest.end(), 0.0) / static_cast<double>(nearest.size());
  }
  return means;
}

std::vector<double> moving_medians(const std::vector<double>& values, std::size_t reach) {
  std::vector<double> medians(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::span<const double> nearest = nearest_values(values, i, reach);
    medians[i] = percentile({nearest.begin(), nearest.end()}, 0.5);
  }
  return medians;
}

}  // namespace joules::stats
