// The sources that each system can have.
#pragma once

#include <span>

#include "source/sensor.hpp"
#include "source/sources.hpp"

namespace joules::source {

struct Source {
  const char* name;
  Finding (*find)(const Settings&);
  /// Given the sensors of the sources before it, whether it is not even opened.
  bool (*is_redundant)(const Sensors&) = nullptr;
  bool always_works = false;
};

inline constexpr Source estimate_source = {"estimate", find_estimate, can_read_cpu, true};

/// In order of preference.
std::span<const Source> sources_of_this_system();

}  // namespace joules::source
