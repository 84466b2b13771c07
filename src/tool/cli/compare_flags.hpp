#pragma once

#include <optional>

#include "cli/command.hpp"
#include "compare/analysis.hpp"
#include "record/preparation.hpp"
#include "report/terminal/comparison.hpp"
#include "workflow/trial.hpp"

namespace joules::cli {

struct CompareFlags {
  /// With --from, its commands are the files.
  experiment::ContenderTemplates templates;
  /// The values of -L and of -P, as they came.
  std::vector<std::string> list_words;
  std::vector<std::string> scan_words;
  std::string scan_step = "1";
  experiment::Protocol protocol;
  std::optional<std::size_t> min_runs;
  std::optional<std::size_t> max_runs;
  std::optional<std::uint64_t> seed;
  experiment::MeasureOptions measure;
  bool inner = false;

  bool from_files = false;
  /// The last one given that only makes sense when commands are run.
  std::string live_flag;

  experiment::AnalysisOptions analysis;
  std::optional<double> gate_limit;
  format::DisplayUnits units;
  std::string json_path;
  std::string csv_path;
  std::string markdown_path;
};

std::vector<Flag> compare_flags(CompareFlags& flags);

/// What several flags decide together. Each throws Error.
experiment::Protocol protocol_of(const CompareFlags& flags);
std::vector<experiment::Contender> contenders_of(const CompareFlags& flags);

}  // namespace joules::cli
