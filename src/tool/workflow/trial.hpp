// Runs contenders in rounds.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "compare/analysis.hpp"
#include "compare/contender.hpp"
#include "process/child.hpp"
#include "record/sink.hpp"
#include "store/runs_file.hpp"

namespace joules::workflow {

struct Protocol {
  std::size_t warmup_runs = 0;
  /// Between these, as many as give the commands 3 s each, going by the first round.
  std::size_t min_runs = 10;
  std::size_t max_runs = 100;
  /// Unless it was, a large study raises it.
  bool is_min_runs_given = false;
  double cooldown_seconds = 0;
  std::uint64_t seed = 0;
  /// The words before a command line. Without any, the line is split and run as it is.
  std::vector<std::string> shell = process::default_shell();
  std::string input_path;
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

struct TrialHooks {
  std::function<profile::Run(const process::Launch&, record::Sink&)> measure;
  std::function<void(const TrialProgress&)> show;
  /// It gets each run that counts as soon as it ends, and the one whose failure stops the trial.
  std::function<void(const compare::Series&, const store::RunPlace&, const profile::Run&)> keep;
};

/// Commands that agree in the parameters of --within run close together. Throws Error if one lacks them.
TrialResult run_trial(const std::vector<compare::Contender>& contenders, const Protocol& protocol,
                      const compare::AnalysisOptions& analysis, const TrialHooks& hooks);

}  // namespace joules::workflow
