#pragma once

#include <string>
#include <vector>

#include "compare/series.hpp"

namespace joules::import {

/// The series in files of any kind that holds runs. An operand is a file, a folder of files, or a pattern.
/// Throws Error unless there are two.
compare::Trial read_saved_runs(const std::vector<std::string>& operands);

}  // namespace joules::import
