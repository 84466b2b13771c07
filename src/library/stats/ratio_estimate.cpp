#include "stats/ratio_estimate.hpp"

#include <cmath>
#include <utility>

#include "stats/moments.hpp"

namespace joules::stats {

void RatioEstimate::Group::add(const Group& other) {
  numerator += other.numerator;
  denominator += other.denominator;
  samples += other.samples;
}

void RatioEstimate::add(double numerator, double denominator) {
  const Group sample{numerator, denominator, 1};
  all_.add(sample);
  open_.add(sample);
  if (!groups_.empty() && open_.samples < groups_.front().samples) return;
  groups_.push_back(std::exchange(open_, {}));
  if (groups_.size() < 2 * least_groups) return;
  for (std::size_t pair = 0; pair < least_groups; ++pair) {
    groups_[pair] = groups_[2 * pair];
    groups_[pair].add(groups_[2 * pair + 1]);
  }
  groups_.resize(least_groups);
}

double RatioEstimate::margin_95() const {
  Moments residuals;
  for (const Group& group : groups_) residuals.add(group.numerator - ratio() * group.denominator);
  const double mean_denominator =
      (all_.denominator - open_.denominator) / static_cast<double>(groups_.size());
  return residuals.margin_95() / mean_denominator;
}

bool RatioEstimate::is_within(double relative_margin) const {
  return groups_.size() == least_groups && open_.samples == 0 &&
         margin_95() <= relative_margin * std::abs(ratio());
}

}  // namespace joules::stats
