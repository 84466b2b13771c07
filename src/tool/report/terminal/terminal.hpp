// Results as text for a terminal, each without its warnings.
#pragma once

#include "compare/profile_change.hpp"
#include "report/caption.hpp"
#include "report/comparison_words.hpp"
#include "selftest/result.hpp"
#include "source/diagnosis.hpp"
#include "source/estimate/calibration.hpp"

namespace joules::report {

/// For output that is no terminal's. Nothing is cut to fit it.
inline constexpr std::size_t unlimited_columns = SIZE_MAX / 2;

/// The command, the domains and the ledger.
std::string run_text(const profile::Run& run);
/// The domains and the ledger, without the command.
std::string run_tables(const profile::Run& run);
/// The headline, the totals, and the tables by node, rank and region.
std::string job_text(const Result& result, std::size_t row_count);
/// The run or the job, its parts, and the top functions.
std::string profile_text(const Result& result, std::size_t row_count, std::size_t columns);
/// The tables by process, thread and module, each only if it has several rows.
std::string parts_text(const Result& result, std::size_t row_count, std::size_t columns);
/// For these, the result must have what they list.
std::string processes_text(const Result& result, std::size_t row_count, std::size_t columns);
std::string threads_text(const Result& result, std::size_t row_count, std::size_t columns);
std::string modules_text(const Result& result, std::size_t row_count);
std::string functions_text(const Result& result, std::size_t row_count, std::size_t columns);
/// The few functions to look at first; empty if there are none.
std::string hotspots_text(const Result& result, std::size_t columns);
/// The kernels, and the functions that launched them.
std::string gpu_text(const Result& result, std::size_t row_count, std::size_t columns);
/// Those of `app`, unless it has none or another scope is asked for.
std::string lines_text(const Result& result, std::optional<profile::Scope> asked, std::size_t row_count,
                       std::size_t columns);
/// The source and the callers of the functions of that name. Throws Error if there is none.
std::string source_text(const Result& result, const std::string& name, std::optional<profile::Scope> scope,
                        std::size_t columns);
/// One line on the last `seconds` of a profile that is still growing.
std::string progress_text(const profile::Recording& recording, std::span<const profile::SiteCost> recent,
                          double seconds);
/// The largest callee first. Those below `least_share` of the program's energy are added up in one row.
std::string call_tree_text(const profile::Flame& flame, double least_share, std::size_t columns, int digits);
std::string change_text(const compare::ProfileChange& change, std::span<const profile::Scope> scopes,
                        bool with_gpus, std::size_t row_count, std::size_t columns);

/// The processor, in one line.
std::string cpu_text(const Measurement& measurement);
std::string calibration_text(const source::Calibration& calibration);
std::string diagnosis_text(const source::Diagnosis& diagnosis);
std::string selftest_text(const selftest::Result& result);

/// The tables and the verdicts, without the gate.
std::string comparison_text(const compare::Comparison& comparison, const DisplayUnits& units);
std::string comparison_markdown(const compare::Comparison& comparison, const DisplayUnits& units);

}  // namespace joules::report
