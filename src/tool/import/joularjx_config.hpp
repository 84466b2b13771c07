// JoularJX's config.properties.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "domain/warning.hpp"
#include "store/folder.hpp"

namespace joules::import {

enum class Verbosity { errors, warnings, everything };

struct JoularJxConfig {
  std::vector<std::string> filters;
  std::optional<double> frequency_hz;
  store::FolderContents contents;
  Verbosity verbosity = Verbosity::everything;
  /// Empty unless vm-monitoring is on.
  std::string power_file;
  /// There is a warning for each unknown key.
  domain::Warnings warnings;
  bool has_known_key = false;
};

/// Throws Error, naming the line of a bad value.
JoularJxConfig read_joularjx_config(const std::string& path, const store::FolderContents& defaults = {});

}  // namespace joules::import
