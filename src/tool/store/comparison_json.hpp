// A comparison as JSON. Each reader throws Error, naming `file_name`, the cause and the fix.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "compare/comparison.hpp"

namespace joules::store {

/// Goes by the start of a file's content, or by its name.
bool is_json_file(std::string_view content, std::string_view file_name);

/// `fallback` is the document's context where the runs brought none.
std::string comparison_json(const compare::Comparison& comparison, const domain::Context& fallback);

/// Any number of runs' documents end to end, each as a series of one run that is named after its command, or
/// the series of a `compare` document.
compare::Trial read_runs_json(std::string_view content, const std::string& file_name);

/// A `compare` document, analysed again with the settings that it records. Nothing for any other document.
std::optional<compare::Comparison> read_comparison(std::string_view content, const std::string& file_name);

}  // namespace joules::store
