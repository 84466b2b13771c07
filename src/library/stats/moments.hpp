#pragma once

#include <cstddef>
#include <vector>

namespace joules::stats {

/// The mean and spread of a stream of values, in constant memory.
class Moments {
 public:
  void add(double value);
  std::size_t count() const { return count_; }
  double mean() const { return mean_; }
  /// The sample's standard deviation; NaN below two values.
  double standard_deviation() const;
  /// Half the width of Student's 95 % confidence interval for the mean; NaN below two values.
  double margin_95() const;

 private:
  std::size_t count_ = 0;
  double mean_ = 0;
  double squares_ = 0;
};

/// The 97.5th percentile of Student's t, within 0.2 %.
double student_t_975(std::size_t degrees_of_freedom);

/// The value that `fraction` of them lie below; 0 if there are none.
double percentile(std::vector<double> values, double fraction);

/// For each value, the mean of the 2 * `reach` + 1 that are nearest to it, or of all if there are fewer.
std::vector<double> moving_means(const std::vector<double>& values, std::size_t reach);
std::vector<double> moving_medians(const std::vector<double>& values, std::size_t reach);

}  // namespace joules::stats
