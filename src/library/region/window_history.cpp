#include "region/window_history.hpp"

namespace joules::region {
namespace {

constexpr std::size_t max_history_periods = 512;

}  // namespace

WindowHistory::Period& WindowHistory::Period::operator+=(const Period& next) {
  seconds += next.seconds;
  joules += next.joules;
  program_cpu_seconds += next.program_cpu_seconds;
  profiler_cpu_seconds += next.profiler_cpu_seconds;
  other_cpu_seconds += next.other_cpu_seconds;
  return *this;
}

void WindowHistory::add(const attribute::Window& window) {
  if (periods_.size() == max_history_periods && periods_.back().seconds >= least_seconds_) {
    for (std::size_t i = 0; i < max_history_periods / 2; ++i)
      periods_[i] = periods_[2 * i] += periods_[2 * i + 1];
    periods_.resize(max_history_periods / 2);
    least_seconds_ *= 2;
  }
  if (periods_.empty() || periods_.back().seconds >= least_seconds_) periods_.emplace_back();
  periods_.back() += {window.seconds, window.joules, window.program_cpu_seconds(),
                      window.profiler_cpu_seconds, window.other_cpu_seconds};
}

}  // namespace joules::region
