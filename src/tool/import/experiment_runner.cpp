// Experiment Runner's run_table.csv: __run_id, __done, the factors, and then whatever the study's own script
// has measured. Nothing marks where the factors end.
#include <set>

#include "domain/catalogue.hpp"
#include "import/other_tools.hpp"
#include "import/run_table_reader.hpp"
#include "text/number.hpp"
#include "text/strings.hpp"

namespace joules::import {
namespace {

using compare::Metric;

// The columns that its own plug-ins and examples write.
const StatedColumns& shipped_columns() {
  static const StatedColumns columns = {
      {"package_energy", Metric::package},
      {"dram_energy", Metric::dram},
      {"energy", Metric::total},
      {"total_energy", Metric::total},
      {"joules", Metric::total},
      {"codecarbon__energy_consumed", Metric::total, joules_in("kWh").value(), Quality::estimated},
      {"runtime", Metric::seconds}};
  return columns;
}

// A study's own column is read only if its heading ends in a unit, and every other word in it is understood.
std::optional<StatedColumn> measure_named(const std::string& heading) {
  for (StatedColumn column : shipped_columns()) {
    if (std::exchange(column.heading, heading) == text::to_lower(heading)) return column;
  }
  static const std::map<std::string, Metric> subjects = {
      {"energy", Metric::total},         {"totalenergy", Metric::total},
      {"energyusage", Metric::total},    {"energyconsumption", Metric::total},
      {"energyconsumed", Metric::total}, {"packageenergy", Metric::package},
      {"cpuenergy", Metric::package},    {"dramenergy", Metric::dram},
      {"gpuenergy", Metric::gpu},        {"gpu0energy", Metric::gpu},
      {"time", Metric::seconds},         {"runtime", Metric::seconds},
      {"duration", Metric::seconds},     {"executiontime", Metric::seconds},
      {"exectime", Metric::seconds}};
  std::string words = heading;
  std::replace_if(words.begin(), words.end(), [](char c) { return text::contains("_()[]", {&c, 1}); }, ' ');
  words = std::string(text::trim(words));
  const std::size_t gap = words.rfind(' ');
  const auto subject = subjects.find(squeezed(words.substr(0, gap)));
  if (gap == std::string::npos || subject == subjects.end()) return std::nullopt;
  const std::string unit = words.substr(gap + 1);
  const std::optional<double> size = subject->second == Metric::seconds ? seconds_in(unit) : joules_in(unit);
  return size ? std::optional(StatedColumn{heading, subject->second, *size}) : std::nullopt;
}

bool is_energy(const StatedColumn& column) { return column.metric && column.metric != Metric::seconds; }

// EnergiBridge gives zeros for a counter that the machine lacks.
bool is_void(const Table& table, const std::string& heading) {
  return std::all_of(table.sections.begin(), table.sections.end(), [&](const TableSection& section) {
    return std::all_of(section.rows.begin(), section.rows.end(), [&](const text::CsvRecord& row) {
      return section.cell(row, heading).find_first_not_of("0.,") == std::string::npos;
    });
  });
}

// A counter's last reading less its first cannot be more than its range.
void check_for_sums(const Table& table, const StatedColumn& column) {
  if (squeezed(column.heading) != "packageenergy") return;
  for (const TableSection& section : table.sections) {
    for (const text::CsvRecord& row : section.rows) {
      table.at_line(row.line, [&] {
        if (!(table.number(section.cell(row, column.heading)) > domain::intel_counter_range_joules)) return;
        throw Error("its " + column.heading +
                    " is more than the counter holds, so the study's script may have "
                    "added up the counter's readings; compare the runs' own energibridge.csv instead");
      });
    }
  }
}

void add_measures(Table& table, StatedColumns& stated) {
  const TableSection& section = table.sections[0];
  const bool has_energy = std::any_of(stated.begin(), stated.end(), is_energy);
  const bool has_time = std::any_of(stated.begin(), stated.end(),
                                    [](const auto& column) { return column.metric == Metric::seconds; });
  std::map<Metric, std::vector<StatedColumn>> found;
  std::string unknown = "NAME";
  for (const std::string& heading : section.headings) {
    const std::optional<StatedColumn> column = measure_named(heading);
    if (column && is_void(table, heading)) continue;
    if (column && !(is_energy(*column) ? has_energy : has_time))
      found[column->metric.value()].push_back(*column);
    if (!column && text::contains(squeezed(heading), "energy")) unknown = heading;
  }
  if (found[Metric::seconds].size() > 1) found[Metric::seconds].clear();
  // A script's own total may or may not be the sum of its parts.
  if (!found[Metric::total].empty()) {
    for (const Metric part : {Metric::package, Metric::dram, Metric::gpu}) found.erase(part);
  }
  std::vector<std::string> taken;
  for (const auto& [metric, columns] : found) {
    if (columns.size() > 1) {
      throw Error(table.place(section.line) + ": both " + text::quoted(columns[0].heading) + " and " +
                  text::quoted(columns[1].heading) + " may be the " + name_of(metric) + "; " +
                  advice_to_state(columns[1].heading));
    }
    for (const StatedColumn& column : columns) {
      table.observe(section, section.find(column.heading));
      check_for_sums(table, column);
      stated.push_back(column);
      taken.push_back(text::quoted(column.heading) + " as " + name_of(metric));
    }
  }
  if (!has_time && std::none_of(stated.begin(), stated.end(), is_energy)) {
    throw Error(table.place(section.line) +
                ": no column of this run table is known to be energy in some unit; " +
                advice_to_state(unknown));
  }
  if (taken.empty()) return;
  table.warnings.push_back(
      {"run_table_columns", text::quoted(table.file_name()) + " is read with " + text::join(taken, ", ") +
                                "; a study's own script fills these, so check it, or choose with --column"});
}

// N of run_N_repetition_M, which is the same for one combination of the factors.
std::optional<std::uint64_t> treatment_of(const std::string& id) {
  const auto words = text::split(id, '_');
  return words.size() >= 2 && text::to_lower(words[0]) == "run" ? text::parse_unsigned(words[1])
                                                                : std::nullopt;
}

// A factor has one value in all repetitions. Without those, its values must at least leave no run alone.
void add_factors(const TableSection& section, StatedColumns& stated) {
  std::map<std::optional<std::uint64_t>, std::size_t> first_rows;
  std::vector<std::size_t> first_repetition;
  first_repetition.reserve(section.rows.size());
  for (const text::CsvRecord& row : section.rows) {
    first_repetition.push_back(
        first_rows.try_emplace(treatment_of(section.cell(row, "__run_id")), first_repetition.size())
            .first->second);
  }
  const bool has_repetitions = !first_rows.contains(std::nullopt) && first_rows.size() < section.rows.size();
  std::vector<std::string> cells(section.rows.size());
  for (std::size_t column = section.find("__done").value() + 1; column < section.headings.size(); ++column) {
    const std::string& heading = section.headings[column];
    const auto is_measure = [&](const StatedColumn& each) {
      return each.metric && section.find(each.heading) == column;
    };
    if (std::any_of(stated.begin(), stated.end(), is_measure)) return;
    std::vector<std::string> finer = cells;
    std::map<std::string, std::size_t> run_counts;
    for (std::size_t index = 0; index < cells.size(); ++index) {
      const std::string& level = section.rows[index].fields[column];
      if (level.empty() || (has_repetitions && level != section.rows[first_repetition[index]].fields[column]))
        return;
      ++run_counts[finer[index] += "\n" + level];
    }
    const bool adds_nothing = run_counts.size() == std::set(cells.begin(), cells.end()).size();
    const bool leaves_one_alone =
        std::any_of(run_counts.begin(), run_counts.end(), [](const auto& each) { return each.second == 1; });
    // A column that leaves runs alone counts repetitions or is a result, unless it is words that repeat.
    const bool is_repeated_word =
        !text::parse_typed_double(section.rows[0].fields[column]) && run_counts.size() < cells.size();
    if (adds_nothing || (!has_repetitions && leaves_one_alone && !is_repeated_word)) continue;
    cells = std::move(finer);
    stated.push_back({heading});
  }
}

void keep_finished_runs(Table& table) {
  std::size_t unfinished = 0;
  std::size_t finished = 0;
  for (TableSection& section : table.sections) {
    unfinished += std::erase_if(section.rows, [&](const text::CsvRecord& row) {
      const std::string done = text::to_lower(section.cell(row, "__done"));
      return done != "done" && done != "true";
    });
    finished += section.rows.size();
    // The rows may be shuffled, and the first combination is the reference.
    const std::size_t id = section.find("__run_id").value();
    std::stable_sort(section.rows.begin(), section.rows.end(), [&](const auto& a, const auto& b) {
      return treatment_of(a.fields[id]) < treatment_of(b.fields[id]);
    });
  }
  if (finished == 0)
    throw Error("no run in " + text::quoted(table.file_name()) + " is DONE; finish the experiment");
  std::erase_if(table.sections, [](const TableSection& section) { return section.rows.empty(); });
  if (unfinished == 0) return;
  table.warnings.push_back({"unfinished_runs", text::quoted(table.file_name()) + " has " +
                                                   text::counted(unfinished, "run") + " not DONE, which " +
                                                   (unfinished == 1 ? "is" : "are") + " left out"});
}

}  // namespace

std::optional<compare::Trial> read_experiment_runner(const SavedFile& file) {
  const TableLayout layout{.is_header = [](const TableSection& section) {
    return section.find("__run_id") && section.find("__done");
  }};
  if (!Table::starts_with_header(file.content, layout)) return std::nullopt;
  Table table(file.content, file.name, layout);
  keep_finished_runs(table);
  SavedFile described = file;
  add_measures(table, described.stated);
  for (const TableSection& section : table.sections) add_factors(section, described.stated);
  return read_stated_runs(table, described);
}

}  // namespace joules::import
