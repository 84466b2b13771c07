// The repeated runs of one command, as a value.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "profile/run.hpp"

namespace joules::compare {

struct Series {
  std::string name;
  std::map<std::string, std::string> parameters;
  std::vector<profile::Run> runs;
  /// One for each run: where a person finds it, such as "a.csv line 7 (row 6)".
  std::vector<std::string> origins;

  void add(profile::Run run, std::string origin) {
    runs.push_back(std::move(run));
    origins.push_back(std::move(origin));
  }
};

/// What is to be compared. The first series is the reference.
struct Trial {
  std::vector<Series> series;
  /// Run N of every series was made in round N.
  bool interleaved = false;
  domain::Warnings warnings;
};

}  // namespace joules::compare
