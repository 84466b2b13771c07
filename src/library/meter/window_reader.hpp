#pragma once

#include "attribute/window.hpp"
#include "meter/interval.hpp"

namespace joules::meter {

/// The machine's readable domains, in the order of Window::domain_joules.
std::vector<std::string> readable_domain_names(const Machine& machine);

/// Measures the machine from its construction on, in windows that add up to the whole.
class WindowReader {
 public:
  /// The machine's CPU time is read, and put into one window, only once `cpu_time_period_seconds` have
  /// passed: on hundreds of CPUs that read takes a millisecond.
  explicit WindowReader(const std::shared_ptr<Machine>& machine, double cpu_time_period_seconds = 0);

  std::int64_t start_ns() const { return start_ns_; }
  const Intervals& intervals() const { return intervals_; }

  /// Reads the counters. False until the CPU's have moved, so that windows end on the steps of a slow source.
  bool advance(Machine::Moment moment);
  void stop() { read_ns_ = intervals_.stop(); }

  /// Ends a window at the latest reading. Until it gets activities, all CPU time is other processes'.
  attribute::Window take();

 private:
  bool cpu_counters_moved() const;
  double take_busy_seconds(double elapsed_seconds);

  Intervals intervals_;
  std::vector<std::string> domain_names_;
  std::vector<double> taken_joules_;
  std::int64_t start_ns_;
  std::int64_t taken_ns_;
  std::int64_t read_ns_;
  source::CpuTime cpu_time_;
  double cpu_time_period_seconds_;
  double cpu_time_age_seconds_ = 0;
};

}  // namespace joules::meter
