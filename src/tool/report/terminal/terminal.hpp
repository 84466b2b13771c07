// Results as text for a terminal, each without its warnings.
#pragma once

#include "compare/profile_change.hpp"
#include "report/caption.hpp"
#include "source/diagnosis.hpp"
#include "source/estimate/calibration.hpp"

namespace joules::report {

/// The command, the domains and the ledger.
std::string run_text(const profile::Run& run);
/// The same without the command.
std::string run_tables(const profile::Run& run);
/// The headline, the totals, and the tables by node, rank and region.
std::string job_text(const Result& result, std::size_t row_count);
/// The run or the job, then the top functions of `app` and `all`.
std::string profile_text(const Result& result, std::size_t row_count, std::size_t columns);
/// One line on the last `seconds` of a profile that is still growing.
std::string progress_text(const profile::Recording& recording, std::span<const profile::SiteCost> recent,
                          double seconds);
/// The largest callee first. Those below `least_share` of the program's energy are added up in one row.
std::string call_tree_text(const profile::Flame& flame, double least_share, std::size_t columns);
std::string change_text(const compare::ProfileChange& change, std::span<const profile::Scope> scopes,
                        std::size_t row_count, std::size_t columns);

std::string calibration_text(const source::Calibration& calibration);
std::string diagnosis_text(const source::Diagnosis& diagnosis);

}  // namespace joules::report
