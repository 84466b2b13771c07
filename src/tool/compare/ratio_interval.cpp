#include "compare/ratio_interval.hpp"

#include <boost/math/distributions/students_t.hpp>

#include "stats/moments.hpp"

namespace joules::compare {
namespace {

bool has_interval(const Summary& summary) {
  return summary.count >= 2 && summary.mean > 0 && std::isfinite(summary.standard_deviation);
}

double relative_variance_of_mean(const Summary& summary) {
  return std::pow(summary.standard_deviation / summary.mean, 2) / static_cast<double>(summary.count);
}

RatioInterval around(double ratio, double log_variance, double degrees_of_freedom) {
  if (log_variance == 0) return {ratio, ratio};
  const double t = boost::math::quantile(boost::math::students_t(degrees_of_freedom), 0.975);
  const double factor = std::exp(t * std::sqrt(log_variance));
  return {ratio / factor, ratio * factor};
}

// It interpolates between two values, as R, NumPy and spreadsheets do by default.
double quantile(const std::vector<double>& sorted, double fraction) {
  const double place = fraction * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<std::size_t>(place);
  return std::lerp(sorted[below], sorted[std::min(below + 1, sorted.size() - 1)], place - std::floor(place));
}

}  // namespace

Summary summarise(const std::vector<double>& values) {
  if (values.empty()) return {};
  stats::Moments moments;
  for (const double value : values) moments.add(value);
  std::vector<double> sorted = values;
  std::sort(sorted.begin(), sorted.end());
  return {values.size(), moments.mean(),        moments.standard_deviation(), sorted.front(),
          sorted.back(), quantile(sorted, 0.5), quantile(sorted, 0.25),       quantile(sorted, 0.75)};
}

RatioInterval paired_ratio_interval(const std::vector<double>& values, const std::vector<double>& reference) {
  const Summary top = summarise(values);
  const Summary bottom = summarise(reference);
  if (!has_interval(top) || !has_interval(bottom)) return {};
  stats::Moments differences;
  for (std::size_t pair = 0; pair < values.size(); ++pair)
    differences.add(values[pair] / top.mean - reference[pair] / bottom.mean);
  const auto pairs = static_cast<double>(values.size());
  return around(top.mean / bottom.mean, std::pow(differences.standard_deviation(), 2) / pairs, pairs - 1);
}

RatioInterval independent_ratio_interval(const std::vector<double>& values,
                                         const std::vector<double>& reference) {
  const Summary top = summarise(values);
  const Summary bottom = summarise(reference);
  if (!has_interval(top) || !has_interval(bottom)) return {};
  const double a = relative_variance_of_mean(top);
  const double b = relative_variance_of_mean(bottom);
  return around(
      top.mean / bottom.mean, a + b,
      (a + b) * (a + b) /
          (a * a / static_cast<double>(top.count - 1) + b * b / static_cast<double>(bottom.count - 1)));
}

}  // namespace joules::compare
