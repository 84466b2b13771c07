// What the columns of a table of runs mean: those of CPPJoules, pyJoules and Joules, in any letter case.
#pragma once

#include <string>
#include <string_view>

#include "joules/joules.hpp"

namespace joules::import {

struct RunColumn {
  enum class Role {
    unknown,
    ignored,
    seconds,
    /// Tells series apart: a tag or a command.
    label,
    domain_energy,
    energy_in_unknown_unit,
    domain_quality,
    domain_in_total,
    total_joules,
    program_joules,
    work,
    baseline_watts,
    exit_status,
    /// The rest are those of Measurement::to_csv, which has a row for each domain.
    row_domain,
    row_kind,
    row_quality,
    row_in_total,
  };

  Role role = Role::unknown;
  std::string heading;
  /// Joules' name for it.
  std::string domain;
  double units_per_joule = 1;

  bool is_numeric() const;
};

std::vector<RunColumn> classify_columns(const std::vector<std::string>& headings);

/// The domain that a cell names, in the catalogue's spelling if it has one.
std::string domain_name_of(std::string_view cell);

}  // namespace joules::import
