// A comparison as one table, with a row for each series and metric.
#pragma once

#include "report/comparison_words.hpp"

namespace joules::report {

struct TextTable {
  /// One letter a column: 'l' or 'r'.
  std::string alignments;
  std::vector<std::string> header;
  /// Each block holds a reference and what is held against it.
  std::vector<std::vector<std::vector<std::string>>> blocks;
};

TextTable study_table(const compare::Comparison& comparison, const DisplayUnits& units);

/// Which test gave p, and over how many it was adjusted.
std::string test_text(const compare::Comparison& comparison);

}  // namespace joules::report
