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
constexpr std::array counter_ranges_joules = {65'536.0, domain::intel_counter_range_joules};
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

// The rows of one run, in the order of time.
struct Log {
  const TableSection& section;
  /// Each row's place in the section, and its seconds since the first.
  std::vector<std::pair<std::size_t, double>> rows;
  /// The line before which the readings pause; 0 if they never do.
  std::size_t line_after_gap = 0;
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
  throw Error("the package would draw " + text::watts(watts) +
              ", so these are raw counts, which EnergiBridge wrote as joules before 0.0.7; measure again "
              "with a later version");
}

detail::DomainData domain_of(const Meter& meter, const std::vector<Reading>& readings, const Log& log) {
  const double seconds = log.rows.back().second;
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
  if (log.line_after_gap != 0) fault = "its Time jumps at line " + std::to_string(log.line_after_gap);
  if (fault.empty()) return make_domain(meter.domain, joules, seconds);
  detail::DomainData domain = make_domain(meter.domain, joules, seconds, Quality::incomplete);
  domain.reason = fault;
  return domain;
}

// Delta is about the time to the next row. A run starts with a Delta of 0, and reads again at once, which
// tells the runs apart where several were appended under one header.
std::vector<Log> split_into_runs(const Table& table, const TableSection& section) {
  constexpr double at_once_ms = 50;
  constexpr double longest_stall_ms = 5000;
  const std::size_t time_column = section.find("Time").value();
  const std::size_t delta_column = section.find("Delta").value();
  std::vector<std::tuple<double, double, std::size_t>> rows;
  for (const text::CsvRecord& row : section.rows) {
    table.at_line(row.line, [&] {
      const double unix_ms = table.number(row.fields[time_column]);
      const double delta_ms = table.number(row.fields[delta_column]);
      if (std::isnan(unix_ms + delta_ms))
        throw Error("it has no Delta or no Time; correct or remove the line");
      if (unix_ms > 1e9 && unix_ms < 1e10)
        throw Error("its Time is in seconds; give the file as EnergiBridge wrote it, in milliseconds");
      rows.emplace_back(unix_ms, delta_ms, rows.size());
    });
  }
  std::sort(rows.begin(), rows.end());
  std::vector<Log> logs = {{section}};
  double start_ms = 0;
  for (std::size_t index = 0; index < rows.size(); ++index) {
    const auto [unix_ms, delta_ms, row] = rows[index];
    const auto [before_ms, before_delta_ms, before_row] = rows[index - std::min<std::size_t>(index, 1)];
    const auto [after_ms, after_delta_ms, after_row] = rows[std::min(index + 1, rows.size() - 1)];
    if (logs.back().rows.size() > 1 && delta_ms == 0 && after_delta_ms > at_once_ms &&
        after_ms - unix_ms < at_once_ms)
      logs.push_back({section});
    if (logs.back().rows.empty()) {
      start_ms = unix_ms;
    } else if (unix_ms - before_ms > longest_stall_ms + 2 * std::max(before_delta_ms, delta_ms)) {
      logs.back().line_after_gap = section.rows[row].line;
    }
    logs.back().rows.emplace_back(row, (unix_ms - start_ms) / 1000);
  }
  return logs;
}

// Rows without a number there are left out.
std::vector<Reading> read_column(const Table& table, const Log& log, std::size_t column) {
  std::vector<Reading> readings;
  for (const auto& entry : log.rows) {
    const text::CsvRecord& row = log.section.rows[entry.first];
    table.at_line(row.line, [&] {
      const double value = table.number(row.fields[column]);
      if (!std::isnan(value)) readings.push_back({row.line, entry.second, value});
    });
  }
  return readings;
}

profile::Run read_readings(const Table& table, const Log& log) {
  const TableSection& section = log.section;
  const double seconds = log.rows.empty() ? 0 : log.rows.back().second;
  if (seconds == 0) {
    throw Error(table.place(section.line) +
                ": this run of EnergiBridge has no two readings with different values of Time; it was too "
                "short, or a spreadsheet has rounded that column");
  }
  std::vector<detail::DomainData> domains;
  std::set<std::string> names;
  for (std::size_t column = 0; column < section.headings.size(); ++column) {
    const std::optional<Meter> meter = meter_named(section.headings[column]);
    if (!meter) continue;
    const std::vector<Reading> readings = read_column(table, log, column);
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
    domains.push_back(domain_of(*meter, readings, log));
  }
  profile::Run run = make_run(std::move(domains), log.line_after_gap == 0 ? seconds : NAN);
  run.is_total_inferred = true;
  if (names.empty())
    run.warnings.push_back(
        {no_energy_code,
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
  for (const TableSection& section : table.sections) {
    for (const Log& log : split_into_runs(table, section)) {
      profile::Run run = read_readings(table, log);
      add_series(trial, "", {}, std::move(run),
                 trial.series.empty() ? file.name : table.place(section.rows[log.rows[0].first].line));
    }
  }
  return trial;
}

}  // namespace joules::import
