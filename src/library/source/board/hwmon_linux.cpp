// The hwmon meters whose extent is known from their driver and their label. Any other is left alone.
#include <algorithm>
#include <cerrno>
#include <map>

#include "os/file.hpp"
#include "source/board/jetson.hpp"
#include "source/board/meter_file.hpp"
#include "source/plausibility.hpp"
#include "source/sources.hpp"
#include "text/number.hpp"
#include "text/strings.hpp"
#include "text/units.hpp"

namespace joules::source {
namespace {

constexpr const char* hwmon_permission_fix =
    "On an AMD processor, use the fix for powercap, which reads the same counters, or the zenergy driver.\n"
    "Elsewhere, let a group read that file, or run as root. Either exposes the power draw, a side channel\n"
    "(PLATYPUS, CVE-2020-8694).";

// An average over longer says nothing about one run. Some firmware gives 300 s, or 2^32 - 1 ms for "unknown".
constexpr double longest_node_step_seconds = 30;

struct KnownMeter {
  const char* hardware;
  std::string_view driver;
  /// A final # is the socket's number, and * alone is any label. Without a #, each chip is a socket.
  std::string_view label;
  const domain::Family& family;
  Method method;
  /// Its step is taken to be at least this long.
  double step_seconds;
};

// The first row that fits is used. Rows that give the same name add up to one domain.
constexpr KnownMeter known_meters[] = {
    {"AMD processor", "zenergy", "Esocket#", domain::package, Method::counter, 0.001},
    {"AMD processor", "amd_energy", "Esocket#", domain::package, Method::counter, 0.001},
    {"NVIDIA Grace", "power_meter", "Module Power Socket #", domain::superchip, Method::gauge, 0.05},
    {"NVIDIA Grace", "power_meter", "Grace Power Socket #", domain::package, Method::gauge, 0.05},
    {"NVIDIA Grace", "power_meter", "CPU Power Socket #", domain::core, Method::gauge, 0.05},
    {"NVIDIA Grace", "power_meter", "SysIO Power Socket #", domain::uncore, Method::gauge, 0.05},
    {"ACPI power meter", "power_meter", "*", domain::node, Method::gauge, 1},
    {"Ampere", "apm_xgene", "CPU power", domain::package, Method::gauge, 0.1},
    {"Ampere", "apm_xgene", "IO power", domain::package, Method::gauge, 0.1},
    {"IBM POWER", "ibmpowernv", "Chip #", domain::package, Method::counter, 0.1},
    {"IBM POWER", "ibmpowernv", "System", domain::node, Method::counter, 0.1},
    {"Apple silicon", "macsmc_hwmon", "Total System Power", domain::board, Method::gauge, 1},
};

struct FoundMeter {
  const KnownMeter* known;
  MeterFile file;
  std::string number;
};

std::optional<FoundMeter> recognise_meter(const std::string& driver, const MeterFile& file, int chip_number) {
  for (const KnownMeter& known : known_meters) {
    if (known.driver != driver || known.method != file.method) continue;
    if (known.label == "*" || known.label == file.label)
      return FoundMeter{&known, file, known.family.is_numbered() ? std::to_string(chip_number) : ""};
    const std::string_view stem = known.label.substr(0, known.label.size() - 1);
    if (!known.label.ends_with('#') || !file.label.starts_with(stem)) continue;
    if (const auto socket = text::parse_unsigned(std::string_view(file.label).substr(stem.size())))
      return FoundMeter{&known, file, std::to_string(*socket)};
  }
  return std::nullopt;
}

std::vector<FoundMeter> find_known_meters(const Settings& settings) {
  std::vector<FoundMeter> found;
  std::map<std::string, int> chips_of_driver;
  for (const HwmonChip& chip : list_hwmon_chips(settings)) {
    const auto is_its = [&](const KnownMeter& known) { return known.driver == chip.driver; };
    if (std::none_of(std::begin(known_meters), std::end(known_meters), is_its)) continue;
    const int chip_number = chips_of_driver[chip.driver]++;
    for (const MeterFile& file : list_hwmon_files(chip.folder)) {
      const std::optional<FoundMeter> meter = recognise_meter(chip.driver, file, chip_number);
      // Two drivers may list the same sockets.
      const auto is_same = [&](const FoundMeter& other) {
        return other.known->label.ends_with('#') && other.file.label == file.label;
      };
      if (meter && std::none_of(found.begin(), found.end(), is_same)) found.push_back(*meter);
    }
  }
  return found;
}

// Many servers have an ACPI meter that only pretends. The estimate is better than that.
std::string find_node_fault(Sensor& meter, std::ptrdiff_t node_count) {
  const Channel& channel = meter.channel;
  if (!channel.problem.empty() || channel.method != Method::gauge) return channel.problem;
  if (node_count > 1)
    return "there are several ACPI power meters, and what each covers is unknown; name the right ones in "
           "JOULES_HWMON";
  if (channel.resolution_seconds > longest_node_step_seconds)
    return "the ACPI power meter averages over " + text::seconds(channel.resolution_seconds) +
           ", which is too long";
  const double watts = meter.read(0).watts;
  if (watts > 0 && watts <= most_watts(channel)) return "";
  return "the ACPI power meter reads " + text::watts(watts) + ", which means that it has no value";
}

}  // namespace

Finding find_hwmon(const Settings& settings) {
  Finding finding = find_jetson(settings);
  const std::vector<FoundMeter> found = find_known_meters(settings);
  const auto is_node = [](const FoundMeter& meter) { return &meter.known->family == &domain::node; };
  std::vector<std::string> hardware;
  for (const FoundMeter& meter : found) {
    const KnownMeter& known = *meter.known;
    auto sensor = open_meter_files(
        named(known.family, meter.number, {.resolution_seconds = known.step_seconds}), {meter.file});
    if (is_node(meter)) {
      const std::string fault = find_node_fault(*sensor, std::count_if(found.begin(), found.end(), is_node));
      if (!fault.empty()) sensor = unreadable_sensor(sensor->channel, fault);
    }
    if (const std::string& problem = sensor->channel.problem; !problem.empty()) {
      const bool is_denied = os::File::open(meter.file.path).open_error() == EACCES;
      finding.reason = (is_denied ? "no permission: " : "") + problem;
      if (is_denied) finding.fix = hwmon_permission_fix;
    }
    if (std::count(hardware.begin(), hardware.end(), known.hardware) == 0)
      hardware.emplace_back(known.hardware);
    finding.sensors.push_back(std::move(sensor));
  }
  if (finding.reason.empty()) finding.reason = text::join(hardware, ", ");
  if (finding.reason.empty())
    finding.reason = "no zenergy driver, ACPI power meter, Jetson, Grace, Ampere, POWER or Apple board";
  return finding;
}

}  // namespace joules::source
