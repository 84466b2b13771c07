// The runs that other tools save. Each reader returns nothing unless the content is that tool's. It throws
// Error, naming the place, the cause and the fix.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "compare/series.hpp"
#include "import/stated_columns.hpp"

namespace joules::import {

std::optional<compare::Trial> read_energibridge(const SavedFile& file);
std::optional<compare::Trial> read_codecarbon(const SavedFile& file);
std::optional<compare::Trial> read_experiment_runner(const SavedFile& file);
std::optional<compare::Trial> read_perf_stat(const SavedFile& file);
std::optional<compare::Trial> read_google_benchmark(const SavedFile& file);
std::optional<compare::Trial> read_hyperfine(const SavedFile& file);

}  // namespace joules::import
