#include <algorithm>

#include "meter/machine.hpp"
#include "os/machine.hpp"
#include "os/system.hpp"
#include "source/board/power_supply.hpp"
#include "source/counter_file.hpp"
#include "source/cpu/powercap.hpp"
#include "source/estimate/power_model.hpp"

namespace joules::meter {
namespace {

std::string read_power_supply(const source::Settings& settings) {
  if (const auto on_battery = os::query_runs_on_battery()) return *on_battery ? "battery" : "mains";
  std::string found;
  for (const std::string& folder : source::list_power_supplies(settings)) {
    if (source::read_attribute(folder + "status") == "Discharging") return "battery";
    found = "mains";
  }
  return found;
}

std::optional<bool> read_turbo(const source::Settings& settings) {
  const auto read = [&](const std::string& file) {
    return source::read_attribute(settings.sys_path("devices/system/cpu/" + file));
  };
  if (const std::string is_off = read("intel_pstate/no_turbo"); !is_off.empty()) return is_off == "0";
  for (const char* file : {"cpufreq/boost", "cpu0/cpufreq/boost"}) {
    if (const std::string is_on = read(file); !is_on.empty()) return is_on == "1";
  }
  return std::nullopt;
}

domain::Platform read_platform(const source::Settings& settings, const source::Discovery& discovery) {
  const auto known = [](double value) { return value > 0 ? value : NAN; };
  domain::Platform platform{.kernel = os::kernel_name(),
                            .memory_bytes = known(static_cast<double>(os::memory_bytes())),
                            .turbo = read_turbo(settings)};
  for (const source::PackageLimits& limits : source::read_package_limits(settings)) {
    if (limits.long_term_watts > 0 || limits.short_term_watts > 0)
      platform.power_limits.push_back(
          {limits.name, known(limits.long_term_watts), known(limits.short_term_watts)});
  }
  for (const auto& sensor : discovery.sensors) {
    const source::Channel& channel = sensor->channel;
    if (channel.enforced_watts > 0) platform.power_limits.push_back({channel.name, channel.enforced_watts});
  }
  return platform;
}

}  // namespace

domain::Context read_context(const source::Settings& settings, const source::Discovery& discovery) {
  domain::Context context{.version = JOULES_VERSION,
                          .host = os::host_name(),
                          .cpu = source::read_cpu_info(settings),
                          .governor = source::read_attribute(
                              settings.sys_path("devices/system/cpu/cpu0/cpufreq/scaling_governor")),
                          .power_supply = read_power_supply(settings),
                          .start_unix_ns = os::unix_ns(),
                          .platform = read_platform(settings, discovery)};
  for (const auto& sensor : discovery.sensors) {
    const source::Channel& channel = sensor->channel;
    if (channel.method == source::Method::model)
      context.estimate = source::make_power_model(settings, context.cpu);
    if (channel.in_total && std::count(context.sources.begin(), context.sources.end(), channel.source) == 0) {
      context.sources.push_back(channel.source);
    }
  }
  return context;
}

}  // namespace joules::meter
