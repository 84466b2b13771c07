// The repeated runs of one command, as a value.
#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "profile/run.hpp"

namespace joules::compare {

using Parameters = std::map<std::string, std::string>;

struct Series {
  std::string name;
  /// What sets it apart besides its parameters: a command with its {placeholders}, or a file.
  std::string side;
  Parameters parameters;
  std::vector<profile::Run> runs;
  /// One for each run: where a person finds it, such as "a.csv line 7 (row 6)".
  std::vector<std::string> origins;

  void add(profile::Run run, std::string origin) {
    runs.push_back(std::move(run));
    origins.push_back(std::move(origin));
  }
  std::size_t failed_run_count() const {
    return std::count_if(runs.begin(), runs.end(), [](const profile::Run& run) { return run.has_failed(); });
  }
};

/// What is to be compared. The first series is the reference, or in a study the first of each group.
struct Trial {
  std::vector<Series> series;
  /// Run N of every series was made in round N.
  bool interleaved = false;
  domain::Warnings warnings;
  /// A run failed and ended the trial. It is in no series.
  bool was_stopped_by_a_run = false;
  /// A comparison saved it, so that its series are sides even if each has a single run.
  bool has_known_sides = false;
  domain::Invocation invocation;
};

}  // namespace joules::compare
