#pragma once

#include <string>
#include <vector>

#include "source/sensor.hpp"

namespace joules::source {

struct SourceStatus {
  std::string name;
  bool usable = false;
  std::string reason;
  std::string fix;
};

struct Discovery {
  /// Each domain from the first source that can read it.
  Sensors sensors;
  std::vector<SourceStatus> sources;
  domain::Warnings warnings;
};

/// Throws Error if JOULES_SOURCES names an unknown source.
Discovery discover(const Settings& settings);

}  // namespace joules::source
