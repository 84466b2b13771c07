// The zones that Linux powercap lists, and the power limits that it shows to every user.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "source/settings.hpp"

namespace joules::source {

struct PowercapZone {
  std::string path;
  /// The text of its `name` file.
  std::string name;

  /// "3" for package-3 and package-3-die-1; empty for any other zone.
  std::string socket() const;
  /// The zone repeats another through a second bus.
  bool is_mmio() const;
};

struct PowercapZones {
  /// The key is a folder's name, such as intel-rapl:0:1, whose numbers are only the order of registration.
  std::map<std::string, PowercapZone> by_id;
  bool has_dangling_link = false;
};

PowercapZones list_powercap_zones(const Settings& settings);

/// Each is 0 where the zone does not tell it, or where the firmware has set it out of reach.
struct PackageLimits {
  /// The domain, such as package-0. Each of its dies may have limits of its own.
  std::string name;
  double rated_watts = 0;
  double long_term_watts = 0;
  double short_term_watts = 0;
  double highest_watts = 0;
};

PackageLimits read_limits(const PowercapZone& package);
std::vector<PackageLimits> read_package_limits(const Settings& settings);

}  // namespace joules::source
