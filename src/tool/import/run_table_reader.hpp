#pragma once

#include <string>
#include <string_view>

#include "compare/series.hpp"

namespace joules::import {

/// CSV from CPPJoules, pyJoules or Joules, also several files end to end, and as a spreadsheet saves it.
/// Each run is a series of its own, named after its tag or command. Throws Error, naming the line.
compare::Trial read_runs_csv(std::string_view bytes, const std::string& file_name);

}  // namespace joules::import
