#include "region/sleep.hpp"

#include <algorithm>

namespace joules::meter {
namespace {

// Older looks fade, so that a region may change its habits.
constexpr double remembered_looks = 500;

// Takes up to `wanted_seconds` from the activities, from each in proportion to its limit and at most that.
template <typename Limit>
double take(std::vector<numeric::Activity>& activities, double wanted_seconds, Limit limit_of) {
  double available_seconds = 0;
  for (std::size_t i = 0; i < activities.size(); ++i) available_seconds += limit_of(i);
  if (available_seconds <= 0 || wanted_seconds <= 0) return 0;
  const double fraction = std::min(1.0, wanted_seconds / available_seconds);
  for (std::size_t i = 0; i < activities.size(); ++i) activities[i].cpu_seconds -= fraction * limit_of(i);
  return fraction * available_seconds;
}

}  // namespace

double ThreadSpan::seconds() const {
  double sum = 0;
  for (const Stay& stay : stays) sum += stay.seconds;
  return sum;
}

bool ThreadSpan::is_ambiguous() const { return stays.size() > 1 && cpu_seconds < 0.98 * seconds(); }

void SleepTally::add(std::uint32_t path, bool was_asleep) {
  if (path >= looks_.size()) looks_.resize(path + 1);
  Looks& looks = looks_[path];
  constexpr double kept = 1 - 1 / remembered_looks;
  looks = {kept * looks.all + 1, kept * looks.asleep + (was_asleep ? 1 : 0)};
}

double SleepTally::asleep_fraction(std::uint32_t path) const {
  return path < looks_.size() && looks_[path].all > 0 ? looks_[path].asleep / looks_[path].all : 0;
}

std::vector<numeric::Activity> SleepTally::divide_cpu_time(const ThreadSpan& span) const {
  std::vector<numeric::Activity> activities;
  activities.reserve(span.stays.size());
  for (const ThreadSpan::Stay& stay : span.stays) activities.push_back({stay.path, stay.seconds});

  const auto usual_sleep = [&](std::size_t i) {
    return std::min(activities[i].cpu_seconds, asleep_fraction(span.stays[i].path) * span.stays[i].seconds);
  };
  double off_cpu_seconds = span.seconds() - span.cpu_seconds;
  // A region may have slept twice as much as usual. What is left then was a wait for a CPU, which hits all.
  for (int round = 0; round < 2; ++round) off_cpu_seconds -= take(activities, off_cpu_seconds, usual_sleep);

  double awake_seconds = 0;
  for (const numeric::Activity& activity : activities) awake_seconds += activity.cpu_seconds;
  for (numeric::Activity& activity : activities)
    activity.cpu_seconds *= awake_seconds > 0 ? span.cpu_seconds / awake_seconds : 0;
  return activities;
}

}  // namespace joules::meter
