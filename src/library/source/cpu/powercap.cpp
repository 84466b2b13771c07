#include "source/cpu/powercap.hpp"

#include <algorithm>

#include "os/file.hpp"
#include "source/counter_file.hpp"
#include "text/number.hpp"
#include "text/strings.hpp"

namespace joules::source {
namespace {

// Takes the kernel's flat list of links and the nested folders alike.
void collect_zones(const std::string& folder, int depth, PowercapZones& zones) {
  for (const std::string& entry : os::list_directory(folder)) {
    if (!entry.starts_with("intel-rapl")) continue;
    const std::string path = folder + "/" + entry;
    if (!os::status(path)) {
      zones.has_dangling_link = true;
      continue;
    }
    if (text::contains(entry, ":"))
      zones.by_id.try_emplace(entry, PowercapZone{path, read_attribute(path + "/name")});
    if (depth < 2) collect_zones(path, depth + 1, zones);
  }
}

}  // namespace

std::string PowercapZone::socket() const {
  const auto parts = text::split(name, '-');
  return parts.size() >= 2 && parts[0] == "package" ? std::string(parts[1]) : "";
}

bool PowercapZone::is_mmio() const { return text::base_name(path).starts_with("intel-rapl-mmio"); }

PowercapZones list_powercap_zones(const Settings& settings) {
  PowercapZones zones;
  for (const char* folder : {"class/powercap", "devices/virtual/powercap"})
    collect_zones(settings.sys_path(folder), 0, zones);
  return zones;
}

PackageLimits read_limits(const PowercapZone& package) {
  const auto read_watts = [&](const std::string& file) {
    const auto microwatts = text::parse_unsigned(read_attribute(package.path + "/constraint_" + file));
    return static_cast<double>(microwatts.value_or(0)) * 1e-6;
  };
  // Firmware lifts a limit by setting it to about 4,090 W.
  const auto if_in_reach = [](double watts) { return watts < domain::most_package_watts ? watts : 0; };
  const double rated_watts = read_watts("0_max_power_uw");
  const double long_term_watts = read_watts("0_power_limit_uw");
  const double short_term_watts = read_watts("1_power_limit_uw");
  const double peak_watts = read_watts("2_power_limit_uw");
  return {
      .name = std::string(domain::package.stem) + package.socket(),
      .rated_watts = if_in_reach(rated_watts),
      .long_term_watts = if_in_reach(long_term_watts),
      .short_term_watts = if_in_reach(short_term_watts),
      .highest_watts = if_in_reach(std::max({rated_watts, long_term_watts, short_term_watts, peak_watts}))};
}

std::vector<PackageLimits> read_package_limits(const Settings& settings) {
  std::vector<PackageLimits> limits;
  for (const auto& [id, zone] : list_powercap_zones(settings).by_id) {
    if (!zone.socket().empty() && !zone.is_mmio()) limits.push_back(read_limits(zone));
  }
  return limits;
}

}  // namespace joules::source
