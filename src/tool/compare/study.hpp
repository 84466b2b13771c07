// Which series are held against which.
#pragma once

#include <string>
#include <vector>

#include "compare/series.hpp"

namespace joules::compare {

/// The series that agree in the parameters of --within. Without that flag, all are one group.
struct Group {
  /// One for each of those parameters.
  std::vector<std::string> levels;
  /// Indices of series. The first is the reference.
  std::vector<std::size_t> members;
};

struct Study {
  std::vector<std::string> within;
  std::vector<Group> groups;
  /// For each series, what sets it apart in its group.
  std::vector<std::string> variants;

  /// Such as "size = 10"; empty without --within.
  std::string title_of(const Group& group) const;
};

/// Throws Error if a series lacks one of those parameters, or if no group has two series.
Study plan_study(const std::vector<Series>& all, const std::vector<std::string>& within);

/// Sorts the series by group, and in each group by variant, so that all groups have the same reference.
/// That is the first variant, or the one that `reference` names by its name, its side, a parameter's value or
/// NAME=VALUE. Throws Error as plan_study() does, or if it names none.
void arrange(std::vector<Series>& all, const std::vector<std::string>& within, const std::string& reference);

/// Warns of groups that lack the reference or a partner, and of parameters that --within should name.
domain::Warnings find_design_flaws(const std::vector<Series>& all, const Study& study);

/// A parameter's value, with its name if it is only a number.
std::string level_text(const std::string& name, const std::string& level);

/// For a file that has no sides: the name, with a {placeholder} for each parameter's value.
std::string side_from_name(const Series& series);

}  // namespace joules::compare
