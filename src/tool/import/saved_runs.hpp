#pragma once

#include <string>
#include <vector>

#include "compare/series.hpp"
#include "import/stated_columns.hpp"

namespace joules::import {

struct SavedRunsRequest {
  /// Each is a file, a folder of files, or a pattern.
  std::vector<std::string> operands;
  StatedColumns columns;
  /// These columns, where there are such, are factors.
  std::vector<std::string> within;
};

/// Whether that is a file or a folder, or a pattern that matches one.
bool names_files(const std::string& operand);

/// The series in files of any kind that holds runs. Throws Error unless there are two.
compare::Trial read_saved_runs(const SavedRunsRequest& request);

}  // namespace joules::import
