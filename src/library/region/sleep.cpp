#include "region/sleep.hpp"

#include <algorithm>

namespace joules::region {
namespace {

// Older looks fade, so that a region may change its habits.
constexpr double remembered_looks = 500;

// Takes up to `wanted_seconds` from the activities, from each in proportion to its limit and at most that.
template <typename Limit>
double take(std::vector<attribute::Activity>& activities, double wanted_seconds, Limit limit_of) {
  double available_seconds = 0;
  for (std::size_t i = 0; i < activities.size(); ++i) available_seconds += limit_of(i);
  if (available_seconds <= 0 || wanted_seconds <= 0) return 0;
  const double fraction = std::min(1.0, wanted_seconds / available_seconds);
  for (std::size_t i = 0; i < activities.size(); ++i) activities[i].cpu_seconds -= fraction * limit_of(i);
  return fraction * available_seconds;
}

}  // namespace

double ThreadUsage::seconds() const {
  double sum = 0;
  for (const PathTime& time : path_times) sum += time.seconds;
  return sum;
}

bool ThreadUsage::is_ambiguous() const { return path_times.size() > 1 && cpu_seconds < 0.98 * seconds(); }

void SleepTally::add(std::uint32_t path, bool was_asleep) {
  if (path >= looks_.size()) looks_.resize(path + 1);
  Looks& looks = looks_[path];
  constexpr double kept = 1 - 1 / remembered_looks;
  looks = {kept * looks.all + 1, kept * looks.asleep + (was_asleep ? 1 : 0)};
}

double SleepTally::asleep_fraction(std::uint32_t path) const {
  return path < looks_.size() && looks_[path].all > 0 ? looks_[path].asleep / looks_[path].all : 0;
}

std::vector<attribute::Activity> SleepTally::divide_cpu_time(const ThreadUsage& thread_usage) const {
  std::vector<attribute::Activity> activities;
  activities.reserve(thread_usage.path_times.size());
  for (const ThreadUsage::PathTime& time : thread_usage.path_times)
    activities.push_back({time.path, time.seconds});

  const auto usual_sleep = [&](std::size_t i) {
    return std::min(activities[i].cpu_seconds,
                    asleep_fraction(thread_usage.path_times[i].path) * thread_usage.path_times[i].seconds);
  };
  double off_cpu_seconds = thread_usage.seconds() - thread_usage.cpu_seconds;
  // A region may have slept twice as much as usual. What is left then was a wait for a CPU, which hits all.
  for (int round = 0; round < 2; ++round) off_cpu_seconds -= take(activities, off_cpu_seconds, usual_sleep);

  double awake_seconds = 0;
  for (const attribute::Activity& activity : activities) awake_seconds += activity.cpu_seconds;
  for (attribute::Activity& activity : activities)
    activity.cpu_seconds *= awake_seconds > 0 ? thread_usage.cpu_seconds / awake_seconds : 0;
  return activities;
}

}  // namespace joules::region
