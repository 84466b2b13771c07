// What the columns of a table of runs mean: those of CPPJoules, pyJoules and Joules, in any letter case.
#pragma once

#include <string>
#include <string_view>

#include "import/stated_columns.hpp"

namespace joules::import {

struct RunColumn {
  enum class Role {
    unknown,
    ignored,
    seconds,
    /// These two tell series apart. A label is a command.
    label,
    parameter,
    domain_energy,
    energy_in_unknown_unit,
    domain_quality,
    domain_in_total,
    domain_kind,
    total_joules,
    program_joules,
    work,
    baseline_watts,
    exit_status,
    /// These, up to `warnings`, are only in the file of --export-runs.
    baseline_margin_watts,
    cell,
    round,
    name,
    side,
    stopped_by_a_run,
    busy,
    warnings,
    /// The rest are those of Measurement::to_csv, which has a row for each domain.
    row_domain,
    row_kind,
    row_quality,
    row_in_total,
  };

  Role role = Role::unknown;
  std::string heading;
  /// Joules' name for its domain, or the name of its parameter.
  std::string domain;
  /// How many of its units make a joule or a second.
  double units_per_base_unit = 1;
  bool is_stated = false;
  /// These two may come with a stated column.
  std::optional<Kind> kind;
  std::optional<Quality> quality;

  bool is_numeric() const;
};

enum class Unstated { recognise, ignore };

std::vector<RunColumn> classify_columns(const std::vector<std::string>& headings, const StatedColumns& stated,
                                        Unstated unstated);

/// The domain that a cell names, in the catalogue's spelling if it has one.
std::string domain_name_of(std::string_view cell);

}  // namespace joules::import
