// A laptop's batteries. They measure the whole machine, but only while nothing else feeds it.
#include <algorithm>
#include <cmath>

#include "source/board/power_supply.hpp"
#include "source/counter_file.hpp"
#include "source/sources.hpp"

namespace joules::source {
namespace {

// ACPI keeps a value for a second, and the battery's controller smooths it further.
constexpr double battery_step_seconds = 2;
constexpr int on_mains = -100;

struct Supplies {
  std::vector<std::string> batteries;
  std::vector<std::string> chargers;
};

// Drivers differ in the sign of a current that leaves the battery.
Reading read_battery(const std::string& folder) {
  if (const FileNumber microwatts = read_number(folder + "power_now"); microwatts.error == 0)
    return {.watts = std::abs(microwatts.value) * 1e-6};
  const FileNumber microvolts = read_number(folder + "voltage_now");
  const FileNumber microamperes = read_number(folder + "current_now");
  return {.watts = std::abs(microvolts.value * microamperes.value) * 1e-12,
          .error = microvolts.error != 0 ? microvolts.error : microamperes.error};
}

Reading read_supplies(const Supplies& supplies) {
  Reading sum{.error = on_mains};
  // A battery also discharges beside a charger that is too weak.
  const auto is_online = [](const std::string& folder) { return read_number(folder + "online").value > 0; };
  if (std::any_of(supplies.chargers.begin(), supplies.chargers.end(), is_online)) return sum;
  for (const std::string& folder : supplies.batteries) {
    if (read_attribute(folder + "status") != "Discharging") continue;
    const Reading battery = read_battery(folder);
    if (battery.error != 0) return battery;
    sum = {.watts = sum.watts + battery.watts};
  }
  return sum;
}

std::string explain_battery(int error) {
  return error == on_mains ? "the machine does not run on its battery alone"
                           : explain_number_error("the battery's power", error);
}

}  // namespace

Finding find_battery(const Settings& settings) {
  Supplies supplies;
  for (const std::string& folder : list_power_supplies(settings))
    (read_attribute(folder + "type") == "Battery" ? supplies.batteries : supplies.chargers).push_back(folder);
  if (supplies.batteries.empty()) return {.reason = "no battery"};
  const Reading first = read_supplies(supplies);
  if (first.error != 0) return {.reason = explain_battery(first.error)};
  if (first.watts == 0) return {.reason = "the battery reads 0 W"};
  Finding finding;
  finding.sensors.push_back(make_sensor(
      named(domain::battery, "",
            {.method = Method::gauge,
             .resolution_seconds = battery_step_seconds,
             .slow = true,
             .note = "includes the screen"}),
      [supplies](std::int64_t /*now_ns*/) { return read_supplies(supplies); }, explain_battery));
  return finding;
}

}  // namespace joules::source
