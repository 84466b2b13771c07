// 95 % intervals for mean(values) / mean(reference): Student's t on the ratio's logarithm, whose variance
// comes from the delta method. NaN below two values a side, or unless both means are positive.
#pragma once

#include <vector>

#include "compare/comparison.hpp"

namespace joules::compare {

RatioInterval paired_ratio_interval(const std::vector<double>& values, const std::vector<double>& reference);
/// The interval uses Welch's degrees of freedom.
RatioInterval independent_ratio_interval(const std::vector<double>& values,
                                         const std::vector<double>& reference);

Summary summarise(const std::vector<double>& values);

}  // namespace joules::compare
