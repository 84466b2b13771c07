#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "attribute/power_weights.hpp"
#include "attribute/window.hpp"
#include "meter/interval.hpp"
#include "source/cpu/cpu_time.hpp"

namespace joules::meter {

/// Measures the machine from its construction on, in windows that add up to the whole.
class WindowReader {
 public:
  struct Reading {
    std::int64_t start_ns = 0;
    std::int64_t end_ns = 0;
    std::vector<double> sensor_joules;
    double gpu_joules = 0;
    /// It has no activities yet: all CPU time of the machine counts as other processes'.
    attribute::Window window;
  };

  /// The machine's CPU time is read, and put into one window, only once `cpu_time_period_seconds` have
  /// passed: on hundreds of CPUs that read takes a millisecond.
  explicit WindowReader(const std::shared_ptr<Machine>& machine, double cpu_time_period_seconds = 0);

  std::int64_t start_ns() const { return start_ns_; }
  const Intervals& intervals() const { return intervals_; }

  /// Reads the counters. False until the CPU's have moved, so that windows end on the steps of a slow source.
  bool advance(Machine::Moment moment);
  void stop() { read_ns_ = intervals_.stop(); }
  /// Ends a window at the latest reading.
  Reading take();

 private:
  bool cpu_counters_moved() const;
  double take_busy_seconds(double elapsed_seconds);

  Intervals intervals_;
  source::CpuTimeReader cpu_time_reader_;
  std::vector<double> taken_joules_;
  std::int64_t start_ns_;
  std::int64_t taken_ns_;
  std::int64_t read_ns_;
  source::CpuTime cpu_time_;
  double cpu_time_period_seconds_;
  double cpu_time_age_seconds_ = 0;
};

/// An estimate knows only CPU time, so there is nothing to fit: every busy CPU gets the same power.
attribute::PowerWeights weights_of_estimate(const domain::PowerModel& model, int threads,
                                            double baseline_watts);

}  // namespace joules::meter
