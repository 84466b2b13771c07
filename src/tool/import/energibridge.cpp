// EnergiBridge writes a row for each reading of one run. Its energies are counters, which wrap.
#include "import/imported_run.hpp"
#include "import/other_tools.hpp"
#include "import/table.hpp"
#include "text/strings.hpp"
#include "text/units.hpp"

namespace joules::import {
namespace {

constexpr std::size_t most_readings = 1'000'000;
// A counter of 32 bits, in AMD's and in Intel's unit.
constexpr std::array counter_ranges_joules = {65'536.0, 262'144.0};
// A row's time may be taken this long before or after its counters.
constexpr double reading_slack_seconds = 0.1;

struct Meter {
  std::string domain;
  /// The size of a gauge's unit; 0 for a counter.
  double watts_per_unit = 0;
};

struct Reading {
  std::size_t line = 0;
  double seconds = 0;
  double value = 0;
};

std::optional<Meter> meter_named(const std::string& heading) {
  static const std::map<std::string, Meter> meters = {
      {"packageenergy(j)", {"package-0"}},    {"pacakgeenergy(j)", {"package-0"}},
      {"cpuenergy(j)", {"package-0"}},        {"dramenergy(j)", {"dram-0"}},
      {"pp0energy(j)", {"core-0"}},           {"pp1energy(j)", {"uncore-0"}},
      {"systempower(watts)", {"psys", 1}},    {"cpupower(watts)", {"package-0", 1}},
      {"gpupower(watts)", {"apple_gpu_0", 1}}};
  const std::string key = squeezed(heading);
  if (const auto found = meters.find(key); found != meters.end()) return found->second;
  const std::size_t end = key.find_first_not_of("0123456789", 3);
  if (!key.starts_with("gpu") || end == 3 || end == std::string::npos) return std::nullopt;
  if (key.substr(end) != "power(mwatts)" && key.substr(end) != "power") return std::nullopt;
  return Meter{std::string(domain::nvidia_gpu.stem) + key.substr(3, end - 3), 1e-3};
}

// NaN unless the counter can have come from one reading to the next.
double counted_joules(const Reading& before, const Reading& after, double most_watts) {
  const double most_joules = most_watts * (after.seconds - before.seconds + reading_slack_seconds);
  double joules = after.value - before.value;
  for (const double range : counter_ranges_joules) {
    if (joules < 0 && before.value < range) joules += range;
  }
  return joules >= 0 && joules <= most_joules ? joules : NAN;
}

// Before 0.0.7, it wrote Intel's counts under the same heading: first as they are, then in millions.
void check_for_counts(const std::vector<Reading>& readings, double seconds) {
  constexpr double most_millions = 4295;
  constexpr double most_watts_in_millions = 3;
  const double watts = (readings.back().value - readings.front().value) / seconds;
  const auto has_unit = [&](double unit, double limit) {
    return std::all_of(readings.begin(), readings.end(), [&](const Reading& reading) {
      return reading.value < limit && std::abs(std::remainder(reading.value, unit)) < 1e-9;
    });
  };
  const bool are_counts = watts > 4 * domain::most_package_watts && has_unit(1, 0x1p32);
  const bool are_millions = watts > 0 && watts < most_watts_in_millions && has_unit(1e-6, most_millions) &&
                            !has_unit(1e-5, most_millions) && !has_unit(0x1p-16, most_millions);
  if (!are_counts && !are_millions) return;
  throw Error(
      "the package would draw " + text::watts(watts) +
      ", so these are the counts that EnergiBridge wrote as joules before 0.0.7; measure with a later one");
}

detail::DomainData domain_of(const Meter& meter, const std::vector<Reading>& readings, double seconds) {
  const double most_watts = domain::family_of(meter.domain).most_watts;
  double joules = 0;
  std::string fault;
  for (std::size_t index = 1; index < readings.size(); ++index) {
    const Reading& before = readings[index - 1];
    const Reading& after = readings[index];
    const double watts = meter.watts_per_unit * (before.value + after.value) / 2;
    const double step_joules = meter.watts_per_unit == 0           ? counted_joules(before, after, most_watts)
                               : watts >= 0 && watts <= most_watts ? watts * (after.seconds - before.seconds)
                                                                   : NAN;
    domain::add_known(joules, step_joules);
    if (std::isnan(step_joules)) fault = "line " + std::to_string(after.line) + " has an impossible reading";
  }
  if (readings.back().seconds - readings.front().seconds < seconds)
    fault = "its first or last reading is missing";
  if (fault.empty()) return make_domain(meter.domain, joules, seconds);
  detail::DomainData domain = make_domain(meter.domain, joules, seconds, Quality::incomplete);
  domain.reason = fault;
  return domain;
}

// Rows without a number there are left out.
std::vector<Reading> read_column(const Table& table, const TableSection& section, std::size_t column) {
  const std::size_t time_column = section.find("Time").value();
  std::vector<Reading> readings;
  for (const text::CsvRecord& row : section.rows) {
    table.at_line(row.line, [&] {
      const double unix_ms = table.number(row.fields[time_column]);
      if (std::isnan(unix_ms)) throw Error("it has no Time; mend or remove the line");
      const double value = table.number(row.fields[column]);
      if (!std::isnan(value)) readings.push_back({row.line, unix_ms, value});
    });
  }
  std::sort(readings.begin(), readings.end(), [](const Reading& a, const Reading& b) {
    return std::pair(a.seconds, a.value) < std::pair(b.seconds, b.value);
  });
  const double first_ms = readings.empty() ? 0 : readings.front().seconds;
  for (Reading& reading : readings) reading.seconds = (reading.seconds - first_ms) / 1000;
  return readings;
}

// Delta is about the time to the next row.
double read_seconds(const Table& table, const TableSection& section) {
  constexpr double longest_stall_seconds = 5;
  const std::vector<Reading> deltas = read_column(table, section, section.find("Delta").value());
  for (std::size_t index = 1; index < deltas.size(); ++index) {
    const double gap_seconds = deltas[index].seconds - deltas[index - 1].seconds;
    if (gap_seconds <= longest_stall_seconds + 2e-3 * std::max(deltas[index - 1].value, deltas[index].value))
      continue;
    throw Error(table.place(deltas[index].line) + ": its Time comes " + text::seconds(gap_seconds) +
                " after the reading before; keep each run in a file of its own, with all digits of its Time");
  }
  const std::vector<Reading> times = read_column(table, section, section.find("Time").value());
  if (!times.empty() && times.back().seconds > 0) return times.back().seconds;
  throw Error(table.place(section.line) +
              ": this run of EnergiBridge has no two readings whose Time differs; it was too short, or a "
              "spreadsheet has rounded that column");
}

profile::Run read_readings(const Table& table, const TableSection& section) {
  const double seconds = read_seconds(table, section);
  std::vector<detail::DomainData> domains;
  std::set<std::string> names;
  for (std::size_t column = 0; column < section.headings.size(); ++column) {
    const std::optional<Meter> meter = meter_named(section.headings[column]);
    if (!meter) continue;
    const std::vector<Reading> readings = read_column(table, section, column);
    // It writes zeros for a meter that the machine lacks.
    if (std::all_of(readings.begin(), readings.end(),
                    [](const Reading& reading) { return reading.value == 0; }))
      continue;
    table.at_line(section.line, [&] {
      if (!names.insert(meter->domain).second)
        throw Error("the column " + text::quoted(section.headings[column]) +
                    " repeats another; remove one of them");
      if (meter->watts_per_unit == 0 && meter->domain == "package-0") check_for_counts(readings, seconds);
    });
    domains.push_back(domain_of(*meter, readings, seconds));
  }
  profile::Run run = make_run(std::move(domains), seconds);
  run.is_total_inferred = true;
  if (names.empty())
    run.warnings.push_back(
        {"no_energy",
         "a file of EnergiBridge has no energy or power that Joules knows, so it gives only the time"});
  return run;
}

}  // namespace

std::optional<compare::Trial> read_energibridge(const SavedFile& file) {
  const TableLayout layout{
      .is_header = [](const TableSection& section) { return section.find("Delta") && section.find("Time"); },
      .needs_column =
          [](const std::string& heading) {
            return squeezed(heading) == "delta" || squeezed(heading) == "time" || meter_named(heading);
          },
      .most_rows = most_readings};
  if (!Table::starts_with_header(file.content, layout)) return std::nullopt;
  Table table(file.content, file.name, layout);
  compare::Trial trial{.warnings = table.warnings};
  for (const TableSection& section : table.sections) {
    for (std::size_t column = 0; column < section.headings.size(); ++column) table.observe(section, column);
  }
  for (const TableSection& section : table.sections)
    add_series(trial, "", {}, read_readings(table, section),
               table.sections.size() > 1 ? table.place(section.line) : file.name);
  return trial;
}

}  // namespace joules::import
