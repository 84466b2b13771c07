#pragma once

#include "compare/series.hpp"
#include "import/run_columns.hpp"
#include "import/table.hpp"

namespace joules::import {

/// CSV with a row for each run: from CPPJoules, pyJoules or Joules, or with the columns that are stated.
/// Each run is a series of its own, named after its tag or command. Throws Error, naming the line.
compare::Trial read_runs_csv(const SavedFile& file);

/// The same for a table whose columns are read only as far as they are stated.
compare::Trial read_stated_runs(Table& table, const SavedFile& file);

}  // namespace joules::import
