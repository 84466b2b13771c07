// Saved JSON back into runs. Every failure throws Error, naming `file_name`, the cause and the fix.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "cluster/rank_recording.hpp"
#include "compare/comparison.hpp"

namespace joules::format {

/// One document with a run's keys: of kind `run` or `profile`, or a `measurement`, whose ledger is NaN.
profile::Run read_run(std::string_view json, const std::string& file_name);

/// Any number of such documents end to end, each as a series of one run that is named after its command, or
/// the series of a `compare` document.
profile::Trial read_runs_json(std::string_view content, const std::string& file_name);

/// A `compare` document, analysed again with the settings that it records. Nothing for any other document.
std::optional<profile::Comparison> read_comparison(std::string_view content, const std::string& file_name);

/// The object that meter::write_rank() writes.
meter::Rank read_rank(std::string_view content, const std::string& file_name);

/// A `regions` document as a run of one site, whose one domain is CPU and DRAM together. Nothing unless a
/// rank wrote it.
std::optional<profile::RankRecording> read_region_table(const std::string& path);

}  // namespace joules::format
