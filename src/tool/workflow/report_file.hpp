// Which of the formats a file's name asks for, and whether a result can be written in it.
#pragma once

#include <string>

#include "compare/profile_change.hpp"
#include "workflow/saved_result.hpp"

namespace joules::workflow {

enum class ReportFormat { html, folded, pprof, trace, callgrind, svg };

/// With neither, a file holds `all` and any GPU kernels. A page always has everything.
struct Contents {
  std::optional<profile::Scope> scope;
  bool is_gpu_scope = false;
};

/// Each throws Error, naming what would work.
ReportFormat report_format_of(const std::string& path);
void write_report(const std::string& path, const SavedResult& result, const Contents& contents);
void write_report(const std::string& path, const compare::ProfileChange& change, const Contents& contents);
/// `purpose` is the flag or the file that needs them.
void require_function_energy(const SavedResult& result, const std::string& purpose);
void require_gpu_energy(const SavedResult& result);

}  // namespace joules::workflow
