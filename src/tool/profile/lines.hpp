// A profile's energy by source line.
#pragma once

#include "profile/view.hpp"

namespace joules::profile {

/// The doubt is that of `total`.
struct LineRow : Doubt {
  SourceLine line;
  /// Of the functions that have code on the line, the one with the most time.
  std::uint32_t function = 0;
  Cost self;
  /// With the calls that are made on it. A line that is on a stack several times counts once.
  Cost total;
};

/// By falling total. Given functions, only their frames count. What the compiler wrote, such as a copy
/// constructor, has no line that could be changed, and so belongs to the line that called it.
std::vector<LineRow> line_rows(const Profile& profile, Scope scope,
                               const std::vector<bool>& of_functions = {});

/// The lines on each site's stack, from which a page adds up the same rows for any choice of sites.
struct LineTree {
  /// A function and one of its lines.
  std::vector<PlacedFrame> rows;
  /// The keys are rows. No row is on a path twice.
  Trie nodes;
  std::vector<std::uint32_t> node_of_site;
  /// The row that has the site's self energy, plus 1. It is 0 if that line is unknown.
  std::vector<std::uint32_t> own_row_of_site;
};

LineTree make_line_tree(const Profile& profile, Scope scope);

/// The lines that call any of these functions from outside them. Each total is the cost of those calls.
std::vector<LineRow> caller_rows(const Profile& profile, Scope scope, const std::vector<bool>& of_functions);

/// The share of the CPU time whose stacks do not say on which lines their calls were made.
double share_without_call_lines(const Profile& profile);

}  // namespace joules::profile
