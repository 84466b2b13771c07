#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "import/joularjx_config.hpp"
#include "record/profiler.hpp"

namespace joules::cli {

struct ProfileFlags {
  experiment::ProfileOptions options;
  experiment::MeasureOptions measure;
  std::string parent_folder = "joules-results";
  std::string config_path;
  std::string json_path;
  /// These override a configuration file only if they were given.
  std::optional<double> frequency_hz;
  std::optional<format::FolderContents> contents;
  std::optional<format::Verbosity> verbosity;
};

std::vector<Flag> profile_flags(ProfileFlags& flags);

/// Fills in what no flag set: from --config, or from config.properties here if that holds a known key.
/// Afterwards `contents` and `verbosity` have values. Ranks other than 0 print only errors.
void apply_configuration(ProfileFlags& flags, const std::optional<meter::Rank>& rank);

}  // namespace joules::cli
