// The socket counters of the zenergy and amd_energy drivers. Other hwmon sensors have an unknown extent.
#include <cerrno>

#include "source/counter_file.hpp"
#include "source/sources.hpp"
#include "text/number.hpp"

namespace joules::source {
namespace {

constexpr std::string_view socket_label = "Esocket";

constexpr const char* hwmon_permission_fix =
    "Use the fix for powercap, which reads the same counters, or the zenergy driver, whose files all\n"
    "users may read. Either exposes the processor's power draw, a side channel (PLATYPUS, CVE-2020-8694).";

void add_sockets(const std::string& folder, Finding& finding) {
  for (const std::string& file : os::list_directory(folder)) {
    if (!file.starts_with("energy") || !file.ends_with("_label")) continue;
    const std::string label = read_attribute(folder + "/" + file);
    if (!label.starts_with(socket_label)) continue;
    const auto socket = text::parse_unsigned(std::string_view(label).substr(socket_label.size()));
    if (!socket) continue;
    auto [sensor, error] = open_counter_file(named(domain::package, std::to_string(*socket)),
                                             folder + "/" + file.substr(0, file.rfind('_')) + "_input");
    if (error != 0) finding.reason = (error == EACCES ? "no permission: " : "") + sensor->channel.problem;
    if (error == EACCES) finding.fix = hwmon_permission_fix;
    finding.sensors.push_back(std::move(sensor));
  }
}

}  // namespace

Finding find_hwmon(const Settings& settings) {
  Finding finding;
  const std::string chips = settings.sys_path("class/hwmon/");
  for (const std::string& chip : os::list_directory(chips)) {
    for (const std::string& folder : {chips + chip, chips + chip + "/device"}) {
      const std::string driver = read_attribute(folder + "/name");
      // If both drivers are loaded, each lists the same sockets.
      if ((driver == "zenergy" || driver == "amd_energy") && finding.sensors.empty())
        add_sockets(folder, finding);
    }
  }
  if (finding.sensors.empty()) finding.reason = "no zenergy or amd_energy driver";
  return finding;
}

}  // namespace joules::source
