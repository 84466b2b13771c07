// Counters, power files, settings and names.
#include <cmath>

#include "import/joularjx_config.hpp"
#include "meter/accumulator.hpp"
#include "os/system.hpp"
#include "sample/mappings.hpp"
#include "source/estimate/power_model.hpp"
#include "source/external/power_feed.hpp"
#include "source/external/tool_log.hpp"
#include "source/sources.hpp"
#include "targets.hpp"
#include "text/cpp_name.hpp"
#include "text/csv.hpp"
#include "text/encoding.hpp"
#include "text/json_writer.hpp"
#include "text/strings.hpp"

namespace fuzz {
namespace {

using namespace joules;

void read_twice(source::Sensor& sensor, const std::function<void()>& between) {
  if (!sensor.channel.problem.empty()) return;
  meter::Accumulator accumulator(sensor.channel);
  const std::int64_t now_ns = os::monotonic_ns();
  accumulator.add(sensor.read(now_ns), now_ns);
  between();
  const std::int64_t later_ns = now_ns + os::second_ns;
  const source::Reading reading = sensor.read(later_ns);
  accumulator.add(reading, later_ns);
  check(reading.error == 0 || !sensor.explain(reading.error).empty(), "a failure has a reason");
  check(accumulator.tally().joules >= 0 && accumulator.tally().joules < 1e15, "energy is possible");
  check(os::to_ns(accumulator.resolution_seconds()) >= 0, "a step is a time");
}

}  // namespace

void counters(std::string_view input) {
  const auto parts = parts_of(input, 7);
  const std::string zone = "sys/class/powercap/intel-rapl:0/";
  write_scratch(zone + "name", parts[0]);
  write_scratch(zone + "max_energy_range_uj", parts[1]);
  write_scratch(zone + "energy_uj", parts[2]);
  write_scratch("proc/cpuinfo", parts[4]);
  write_scratch("proc/stat", parts[5]);
  const source::Settings root{.root = scratch_folder()};
  for (const auto& sensor : source::find_powercap(root).sensors)
    read_twice(*sensor, [&] { write_scratch(zone + "energy_uj", parts[3]); });
  for (const auto& sensor : source::find_estimate(root).sensors)
    read_twice(*sensor, [&] { write_scratch("proc/stat", parts[3]); });
  for (const sample::Mapping& mapping : sample::parse_mappings(1, parts[6]))
    check(mapping.path.find('\n') == std::string::npos, "a path ends with its line");
}

void power_file(std::string_view input) {
  const auto parts = parts_of(input, 2);
  source::ToolLog log;
  log.append(parts[0]);
  const source::PowerFeed feed = source::parse_power_feed(parts[0]);
  // Discovery waits a second for a file that has no value yet.
  if (feed.state == source::PowerFeed::State::empty || (log.format() != nullptr && !log.watts())) return;
  const source::Settings file{.power_file = write_scratch("power", parts[0])};
  for (const auto& sensor : source::find_power_file(file).sensors)
    read_twice(*sensor, [&] { write_scratch("power", std::string(parts[0]).append(parts[1])); });
}

void settings(std::string_view input) {
  const std::string path = write_scratch("settings", input);
  if (import::read_joularjx_config(path).has_known_key) return;
  const domain::PowerModel model = source::make_power_model({.calibration_file = path}, {});
  for (const double load : {0.0, 1e-300, 0.3, 1.0})
    check(model.watts_at(load) > 0 && std::isfinite(model.watts_at(load)), "a curve gives a power");
}

void names(std::string_view input) {
  check(input.ends_with(text::qualified_name(input)), "only a return type is dropped");
  for (const std::string_view owner : text::owners_of(input))
    check(text::contains(input, owner), "an owner is a part of the name");
  for (const std::size_t room : {1, 20, 80}) {
    const std::string shown = text::short_name(input, room);
    check(text::count_characters(shown) <= room && text::printable(shown) == shown,
          "a short name fits a terminal");
  }
  text::CsvRecord record;
  text::CsvReader(text::csv_row({text::csv_text(input), "1"}), ',').read(record);
  check(record.fields.size() == 2 && record.fields[0].ends_with(text::valid_utf8(input)),
        "a name stays one cell");
  text::JsonWriter json;
  check_json(json.begin_array().string(input).end().take());
}

}  // namespace fuzz
