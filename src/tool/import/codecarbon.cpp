// CodeCarbon's emissions.csv and its files of tasks. Energy is in kilowatt-hours.
#include "import/imported_run.hpp"
#include "import/other_tools.hpp"
#include "import/table.hpp"
#include "text/number.hpp"
#include "text/strings.hpp"

namespace joules::import {
namespace {

constexpr std::array<std::pair<const char*, Kind>, 3> codecarbon_parts = {
    {{"cpu", Kind::package}, {"ram", Kind::dram}, {"gpu", Kind::gpu}}};
constexpr const char* codecarbon_estimate =
    "CodeCarbon models memory, and a CPU whose counters it cannot read, and its file does not say what it "
    "measured";

// A task that repeats gets _ and a UUID after its name.
std::string without_uuid(const std::string& name) {
  constexpr std::size_t suffix_size = 37;
  if (name.size() <= suffix_size) return name;
  const std::string suffix = name.substr(name.size() - suffix_size);
  const bool is_uuid = suffix[0] == '_' && std::count(suffix.begin(), suffix.end(), '-') == 4 &&
                       suffix.find_first_not_of("0123456789abcdef-", 1) == std::string::npos;
  return is_uuid ? name.substr(0, name.size() - suffix_size) : name;
}

profile::Run read_emissions(const Table& table, const TableSection& section, const text::CsvRecord& row) {
  const auto joules_of = [&](const std::string& heading) {
    return table.number(section.cell(row, heading)) * joules_in("kWh").value();
  };
  const double total_joules = joules_of("energy_consumed");
  double parts_joules = 0;
  std::vector<detail::DomainData> domains;
  for (const auto& [part, kind] : codecarbon_parts) {
    const double joules = joules_of(part + std::string("_energy"));
    if (kind == Kind::gpu && !(joules > 0)) continue;
    parts_joules += joules;
    domains.push_back(
        make_foreign_domain("codecarbon-" + std::string(part), kind, joules, codecarbon_estimate));
  }
  if (std::abs(parts_joules - total_joules) > 0.01 * total_joules) {
    throw Error(
        "its cpu_energy, ram_energy and gpu_energy do not add up to its energy_consumed; if a spreadsheet "
        "has rounded them, give the file as CodeCarbon wrote it");
  }
  if (std::isnan(parts_joules) && (!section.find("cpu_energy") || !section.find("ram_energy")))
    domains = {make_foreign_domain("codecarbon", Kind::machine, total_joules, codecarbon_estimate)};
  const std::string mode = section.cell(row, "tracking_mode");
  profile::Run run = make_run(std::move(domains), table.number(section.cell(row, "duration")),
                              {.cpu = {.name = section.cell(row, "cpu_model")},
                               .sources = {"CodeCarbon" + (mode.empty() ? "" : " by " + mode)}});
  if (const double pue = table.number(section.cell(row, "pue")); pue > 0 && pue != 1) {
    run.warnings.push_back({"pue", "CodeCarbon's energy includes a factor of " + text::exact(pue) +
                                       " for the data centre (its pue)"});
  }
  return run;
}

std::vector<std::pair<std::string, std::string>> factors_of(const TableSection& section,
                                                            const text::CsvRecord& row,
                                                            const SavedFile& file) {
  std::vector<std::pair<std::string, std::string>> levels;
  for (const char* heading : {"project_name", "task_name"}) {
    if (section.find(heading)) levels.emplace_back(heading, without_uuid(section.cell(row, heading)));
  }
  for (const StatedColumn& column : file.stated) {
    if (column.metric || !section.find(column.heading)) continue;
    levels.emplace_back(column.heading, section.cell(row, column.heading));
    file.followed.insert(column.heading);
  }
  return levels;
}

}  // namespace

std::optional<compare::Trial> read_codecarbon(const SavedFile& file) {
  const TableLayout layout{.is_header =
                               [](const TableSection& section) {
                                 return section.find("energy_consumed") && section.find("duration") &&
                                        (section.find("project_name") || section.find("emissions"));
                               },
                           // A task may well be named "count" or "sum".
                           .is_data =
                               [](const TableSection& section, const text::CsvRecord& row) {
                                 return !section.cell(row, "task_name").empty() &&
                                        !section.cell(row, "run_id").empty();
                               }};
  if (!Table::starts_with_header(file.content, layout)) return std::nullopt;
  Table table(file.content, file.name, layout);
  for (const TableSection& section : table.sections) {
    for (const char* heading :
         {"duration", "energy_consumed", "cpu_energy", "ram_energy", "gpu_energy", "pue"})
      table.observe(section, section.find(heading));
  }
  compare::Trial trial{.warnings = table.warnings};
  // Each flush() adds a row with all of its run so far. A task's row has only that task.
  std::map<std::string, std::size_t> series_of_run_id;
  for (const TableSection& section : table.sections) {
    for (const text::CsvRecord& row : section.rows) {
      table.at_line(row.line, [&] {
        const compare::Series& series =
            add_series(trial, "", factors_of(section, row, file), read_emissions(table, section, row),
                       table.place(row.line));
        const std::string id = section.cell(row, "task_name").empty() ? section.cell(row, "run_id") : "";
        if (id.empty()) return;
        const auto [known, is_new] = series_of_run_id.try_emplace(id, trial.series.size() - 1);
        if (is_new) return;
        compare::Series& earlier = trial.series[known->second];
        if (!(series.runs[0].measurement.joules() < earlier.runs[0].measurement.joules())) earlier = series;
        trial.series.pop_back();
      });
    }
  }
  if (trial.series.empty())
    throw Error(text::quoted(file.name) + " has a header but no runs; check the file");
  return trial;
}

}  // namespace joules::import
