// A comparison for the terminal and as Markdown.
#pragma once

#include <string>

#include "compare/comparison.hpp"

namespace joules::report {

/// Without a symbol, each row is scaled to suit its numbers.
struct Unit {
  std::string symbol;
  /// In joules or seconds.
  double size = 1;
};

struct DisplayUnits {
  Unit energy;
  Unit time;
};

/// Without the warnings and the gate.
std::string comparison_text(const compare::Comparison& comparison, const DisplayUnits& units);
std::string comparison_markdown(const compare::Comparison& comparison, const DisplayUnits& units);
/// A line for each series that the gate judged.
std::vector<std::string> gate_lines(const compare::Comparison& comparison);

}  // namespace joules::report
