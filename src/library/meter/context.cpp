#include "domain/context.hpp"

#include <algorithm>

#include "os/file.hpp"
#include "os/machine.hpp"
#include "os/system.hpp"
#include "source/counter_file.hpp"

namespace joules::meter {
namespace {

constexpr int json_format = 1;

std::string read_power_supply(const source::Settings& settings) {
  if (const auto on_battery = os::query_runs_on_battery()) return *on_battery ? "battery" : "mains";
  const std::string supplies = settings.sys_path("class/power_supply/");
  std::string found;
  for (const std::string& name : os::list_directory(supplies)) {
    const auto attribute = [&](const char* file) {
      return source::read_attribute(supplies + name + "/" + file);
    };
    if (attribute("scope") == "Device") continue;  // a mouse, say
    if (attribute("status") == "Discharging") return "battery";
    found = "mains";
  }
  return found;
}

}  // namespace

Context read_context(const source::Settings& settings, const source::Discovery& discovery) {
  Context context{.version = JOULES_VERSION,
                  .host = os::host_name(),
                  .cpu = source::read_cpu_info(settings),
                  .governor = source::read_attribute(
                      settings.sys_path("devices/system/cpu/cpu0/cpufreq/scaling_governor")),
                  .power_supply = read_power_supply(settings),
                  .start_unix_ns = os::unix_ns()};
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

void write_model(text::JsonWriter& json, const source::PowerModel& model) {
  json.begin_object();
  json.key("basis").string(model.basis);
  json.key("tdp_watts_per_socket").number(model.tdp_watts_per_socket);
  json.key("processors").number(model.processors);
  json.key("calibration_file").string_or_null(model.calibration_file);
  json.key("curve").begin_array();
  for (const source::CurvePoint& point : model.curve)
    json.begin_array().number(point.load).number(point.watts).end();
  json.end().end();
}

void begin_document(text::JsonWriter& json, std::string_view kind, const std::vector<std::string>& warnings,
                    const Context& context) {
  json.begin_object();
  json.key("format").integer(json_format);
  json.key("kind").string(kind);
  json.key("warnings").strings(warnings);
  json.key("context").begin_object();
  json.key("version").string(context.version);
  json.key("host").string(context.host);
  json.key("cpu").string_or_null(context.cpu.name);
  json.key("sockets").integer(context.cpu.sockets);
  json.key("threads").integer(context.cpu.threads);
  json.key("virtual_machine").boolean(context.cpu.is_guest);
  json.key("governor").string_or_null(context.governor);
  json.key("power_supply").string_or_null(context.power_supply);
  json.key("start_time").string(os::format_utc(context.start_unix_ns));
  json.key("sources").strings(context.sources);
  json.key("estimate");
  if (context.estimate) {
    write_model(json, *context.estimate);
  } else {
    json.null();
  }
  json.key("baseline_watts").number(context.baseline_watts);
  json.end();
}

}  // namespace joules::meter
