// What `joules selftest` finds out about a machine.
#pragma once

#include <cmath>
#include <optional>
#include <string>

#include "domain/warning.hpp"
#include "joules/joules.hpp"
#include "selftest/trial.hpp"

namespace joules::selftest {

struct CounterSteps {
  /// The median time between two changes of the counters, and the standard deviation of that time.
  double step_seconds = NAN;
  double jitter_seconds = NAN;

  static CounterSteps of(const std::vector<double>& gaps_seconds);
};

/// Powers are those of the CPU and DRAM.
struct CpuResult : Trial {
  std::string sampler;
  CounterSteps steps;
  /// The standard deviation of the power of the profiler's windows under a steady load, over its mean.
  double noise = NAN;
  double window_seconds = NAN;
  double idle_watts = NAN;
  /// What the first busy core adds beyond what the second does. NaN with one CPU.
  double wake_watts = NAN;
};

inline constexpr std::array<const char*, kernel_count> gpu_kernel_names = {"arithmetic", "memory", "waiting"};

struct GpuReading {
  double seconds = 0;
  double counter_joules = 0;
  double gauge_watts = 0;
};

/// A GPU's energy counter beside its power reading, under one load.
struct GpuLoad {
  /// Those in which either had changed.
  std::vector<GpuReading> readings;
  double counter_watts = NAN;
  double gauge_watts = NAN;
  /// How far each moves from one tenth of a second to another: its ninth decile less its first.
  double counter_swing_watts = NAN;
  double gauge_swing_watts = NAN;
};

struct GpuResult : Trial {
  std::string domain;
  std::string model;
  CounterSteps steps;
  GpuLoad rest;
  GpuLoad steady;
  /// The steady load for half of each period, which is just longer than a step. A sensor that sees a part of
  /// each step swings slowly between the two powers, and one that sees all of it stays in the middle.
  GpuLoad square;
  double square_period_seconds = NAN;
  /// The steady load again, with a reading every millisecond, and with readings only at its ends.
  GpuLoad polled;
  GpuLoad unpolled;

  /// The square load's swing, as a share of the step from rest to the steady load.
  double counter_swing() const {
    return square.counter_swing_watts / (steady.counter_watts - rest.counter_watts);
  }
  double gauge_swing() const { return square.gauge_swing_watts / (steady.gauge_watts - rest.gauge_watts); }
  double polling_change() const { return polled.counter_watts / unpolled.counter_watts - 1; }
};

struct Result {
  /// A measurement that names the machine and its domains.
  Measurement measurement;
  domain::Warnings warnings;
  /// At least one of them is there.
  std::optional<CpuResult> cpu;
  std::optional<GpuResult> gpu;
};

}  // namespace joules::selftest
