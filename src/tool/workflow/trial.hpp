// Runs contenders in rounds.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "compare/contender.hpp"
#include "compare/series.hpp"
#include "process/child.hpp"
#include "record/sink.hpp"

namespace joules::workflow {

struct Protocol {
  std::size_t warmup_runs = 0;
  /// Between these, as many as give the commands 3 s each, going by the first round.
  std::size_t min_runs = 10;
  std::size_t max_runs = 100;
  double cooldown_seconds = 0;
  std::uint64_t seed = 0;
  /// The words before a command line. Without any, the line is split and run as it is.
  std::vector<std::string> shell = process::default_shell();
  std::string input_path;
  bool show_output = false;
  bool ignore_failure = false;
  std::optional<process::User> user;
};

struct TrialProgress {
  std::size_t done_runs = 0;
  std::size_t all_runs = 0;
  /// NaN before a run has ended.
  double seconds_left = NAN;
  std::string activity;
};

struct TrialStop {
  int exit_status = 0;
  std::string message;
  /// What to add to the message about the standard error of a command that failed.
  std::string error_output;
};

struct TrialResult {
  /// The runs that were finished.
  compare::Trial trial;
  /// Set if a failure or a signal ended it early.
  std::optional<TrialStop> stop;
};

using MeasureLaunch = std::function<profile::Run(const process::Launch&, record::Sink&)>;

TrialResult run_trial(const std::vector<compare::Contender>& contenders, const Protocol& protocol,
                      const MeasureLaunch& measure, const std::function<void(const TrialProgress&)>& show);

}  // namespace joules::workflow
