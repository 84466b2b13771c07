// What happens before a command is measured.
#pragma once

#include <cmath>
#include <memory>
#include <optional>

#include "meter/machine.hpp"
#include "process/user.hpp"
#include "profile/run.hpp"
#include "stats/moments.hpp"

namespace joules::record {

struct MeasureOptions {
  bool baseline = false;
  bool require_measured = false;
  double work = NAN;
  double carbon_grams_per_kwh = NAN;
  /// This file is used unless JOULES_POWER_FILE is set.
  std::string power_file;
  /// Who runs the command, if not the user that Joules runs as.
  std::optional<process::User> user;
  /// If there are any, these processes are the program, and a command only drives them.
  std::vector<int> pids;
  /// Whether a run lists its processes, and names the largest of the others.
  bool names_processes = true;
};

/// A machine that is ready for any number of runs.
struct Setup {
  std::shared_ptr<meter::Machine> machine;
  std::optional<profile::Baseline> baseline;
  MeasureOptions options;
  domain::Warnings warnings;
};

/// Opens the sources, then checks them and measures idle power as the options ask. Throws Error.
Setup prepare(const MeasureOptions& options);

/// Watches until every readable domain of the total has been seen to count, or for 2.5 s.
Measurement probe(const std::shared_ptr<meter::Machine>& machine);

struct SteadyPower {
  /// CPU + DRAM.
  stats::Moments cpu_watts;
  double gpu_watts = 0;
  /// The load of all processes together, Joules included.
  double busy_cpus = 0;
  Measurement measurement;
};

/// Watches the machine's power for at least `seconds`, in four or more parts of 250 ms or a counter's step.
SteadyPower watch_power(const std::shared_ptr<meter::Machine>& machine, double seconds);

}  // namespace joules::record
