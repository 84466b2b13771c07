#include "domain/context.hpp"

#include <algorithm>

#include "os/system.hpp"
#include "text/number.hpp"
#include "text/strings.hpp"
#include "text/units.hpp"

namespace joules::domain {
namespace {

void write_platform(text::JsonWriter& json, const Platform& platform) {
  json.key("kernel").string_or_null(platform.kernel);
  json.key("memory_bytes").number(platform.memory_bytes).key("turbo");
  platform.turbo ? json.boolean(*platform.turbo) : json.null();
  json.key("power_limits").begin_array();
  for (const PowerLimit& limit : platform.power_limits) {
    json.begin_object().key("domain").string(limit.domain);
    json.key("long_term_watts").number(limit.long_term_watts);
    json.key("short_term_watts").number(limit.short_term_watts).end();
  }
  json.end();
}

void write_warnings(text::JsonWriter& json, const Warnings& warnings) {
  json.key("warnings").strings(texts_of(warnings)).key("warning_codes").begin_array();
  for (const Warning& warning : warnings) json.string(warning.code);
  json.end();
}

}  // namespace

double PowerModel::watts_at(double load) const noexcept {
  load = std::clamp(load, 0.0, 1.0);
  const auto above = std::find_if(curve.begin() + 1, curve.end() - 1,
                                  [&](const CurvePoint& point) { return point.load >= load; });
  const CurvePoint& below = *(above - 1);
  return std::lerp(below.watts, above->watts, (load - below.load) / (above->load - below.load));
}

std::string PowerModel::describe() const {
  if (!calibration_file.empty()) return "CPU load and the calibration in " + text::quoted(calibration_file);
  std::string phrase = "CPU load and a TDP (rated power) of " + text::significant(tdp_watts_per_socket, 2) +
                       " W (" + (basis == "JOULES_TDP" ? basis : "from the " + basis) + ")";
  if (processors < 1) return phrase + ", of which this virtual machine gets " + text::percent(processors);
  return processors == 1
             ? phrase
             : phrase + " for each of " + text::exact(text::rounded(processors, 2)) + " processors";
}

void write_model(text::JsonWriter& json, const PowerModel& model) {
  json.begin_object();
  json.key("basis").string(model.basis);
  json.key("tdp_watts_per_socket").number(model.tdp_watts_per_socket);
  json.key("processors").number(model.processors);
  json.key("calibration_file").string_or_null(model.calibration_file);
  if (const auto& range = model.range_factors)
    json.key("range_factors").begin_array().number(range->low).number(range->high).end();
  json.key("curve").begin_array();
  for (const CurvePoint& point : model.curve) json.begin_array().number(point.load).number(point.watts).end();
  json.end().end();
}

void begin_document(text::JsonWriter& json, std::string_view kind, const Warnings& warnings,
                    const Context& context, const Invocation* invocation) {
  constexpr int json_format = 1;
  json.begin_object();
  json.key("format").integer(json_format);
  json.key("kind").string(kind);
  write_warnings(json, warnings);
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
  write_platform(json, context.platform);
  if (invocation != nullptr) {
    json.key("command_line").string_or_null(invocation->command_line).key("seed");
    invocation->seed ? json.unsigned_integer(*invocation->seed) : json.null();
  }
  json.end();
}

}  // namespace joules::domain
