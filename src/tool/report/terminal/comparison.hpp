// A comparison as JSON, CSV, Markdown, and for the terminal.
#pragma once

#include <string>

#include "compare/comparison.hpp"

namespace joules::format {

/// `fallback` is the document's context where the runs brought none.
std::string comparison_json(const profile::Comparison& comparison, const meter::Context& fallback);
/// A row for each contrast.
std::string comparison_csv(const profile::Comparison& comparison);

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
std::string comparison_text(const profile::Comparison& comparison, const DisplayUnits& units);
std::string comparison_markdown(const profile::Comparison& comparison, const DisplayUnits& units);
/// A line for each series that the gate judged.
std::vector<std::string> gate_lines(const profile::Comparison& comparison);

}  // namespace joules::format
