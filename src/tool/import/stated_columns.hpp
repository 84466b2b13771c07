// What the user says of a table's columns, where Joules would have to guess.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "compare/metric.hpp"
#include "joules/joules.hpp"

namespace joules::import {

struct StatedColumn {
  std::string heading;
  /// Nothing for a factor, whose values tell sets of runs apart.
  std::optional<compare::Metric> metric;
  /// The size of its unit in joules or seconds.
  double unit_size = 1;
  Quality quality = Quality::measured;
};

using StatedColumns = std::vector<StatedColumn>;

struct SavedFile {
  std::string name;
  std::string_view content;
  StatedColumns stated;
  /// A reader adds the heading of each statement that it follows.
  std::set<std::string>& followed;
};

/// The size of a unit of energy such as "mJ", or of time; in any letter case, but MJ is neither.
std::optional<double> joules_in(std::string_view unit);
std::optional<double> seconds_in(std::string_view unit);

/// HEADING=factor, or HEADING=METRIC:UNIT with an optional :estimated. Throws Error.
StatedColumn parse_stated_column(const std::string& value);

/// The end of a refusal. It names the flag, and what must be true for it.
std::string advice_to_state(const std::string& heading);

}  // namespace joules::import
