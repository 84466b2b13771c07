// Which of the formats a file's name asks for, and whether a result can be written in it.
#pragma once

#include <string>

#include "compare/profile_change.hpp"
#include "workflow/saved_result.hpp"

namespace joules::workflow {

enum class ReportFormat { html, folded, pprof, trace, callgrind, svg };

/// Each throws Error, naming what would work.
ReportFormat report_format_of(const std::string& path);
void write_report(const std::string& path, const SavedResult& result, profile::Scope scope);
void write_report(const std::string& path, const compare::ProfileChange& change, profile::Scope scope);
/// `purpose` is the flag or the file that needs them.
void require_function_energy(const SavedResult& result, const std::string& purpose);

}  // namespace joules::workflow
