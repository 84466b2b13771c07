#include "import/saved_runs.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "compare/contender.hpp"
#include "import/imported_run.hpp"
#include "import/joularjx_reader.hpp"
#include "import/other_tools.hpp"
#include "import/run_table_reader.hpp"
#include "os/file.hpp"
#include "os/system.hpp"
#include "store/comparison_json.hpp"
#include "store/input_limits.hpp"
#include "text/strings.hpp"
#include "text/units.hpp"

namespace joules::import {
namespace {

using compare::Series;
using compare::Trial;

struct Part {
  Trial trial;
  /// A tag or a command may be different for each run of one program. Another tool's names are not.
  bool may_name_single_runs = false;
};

std::vector<std::string> files_in(const std::string& folder) {
  if (is_joularjx_folder(folder)) return {folder};
  const std::string start = text::path_in(folder, "");
  // The rest of Experiment Runner's folder is no runs.
  if (os::status(start + "run_table.csv")) return {start + "run_table.csv"};
  std::vector<std::string> files;
  std::vector<std::string> joularjx_folders;
  for (const std::string& name : os::list_directory(folder)) {
    const std::string lower = text::to_lower(name);
    if (!name.starts_with('.') && (lower.ends_with(".csv") || lower.ends_with(".json")))
      files.push_back(start + name);
    if (is_joularjx_folder(start + name)) joularjx_folders.push_back(start + name);
  }
  if (files.empty() && joularjx_folders.empty()) {
    throw Error(text::quoted(folder) +
                " has no .csv or .json file, and no result of JoularJX; name the files of the runs");
  }
  return files.empty() ? joularjx_folders : files;
}

std::vector<std::string> files_of(const std::string& operand) {
  if (os::is_directory(operand)) return files_in(operand);
  const std::vector<std::string> files =
      os::status(operand) ? std::vector<std::string>() : os::match_paths(operand);
  return files.empty() ? std::vector{operand} : files;
}

Part read_file(const std::string& path, const StatedColumns& stated, std::set<std::string>& used) {
  if (is_joularjx_folder(path)) {
    Part part;
    add_series(part.trial, "", {}, read_joularjx_run(path), path);
    return part;
  }
  const std::string content =
      os::read_text(path, store::max_saved_bytes, "--from takes files or folders of saved runs");
  const bool is_json = store::is_json_file(content, path);
  const SavedFile file{path, content, stated, used};
  for (const auto read :
       is_json ? std::vector{read_google_benchmark, read_hyperfine}
               : std::vector{read_experiment_runner, read_energibridge, read_codecarbon, read_perf_stat}) {
    if (std::optional<Trial> trial = read(file)) return {std::move(*trial)};
  }
  Trial trial = is_json ? store::read_runs_json(content, path) : read_runs_csv(file);
  const bool has_only_labels =
      std::all_of(trial.series.begin(), trial.series.end(), [&](const Series& series) {
        return is_json || series.parameters.size() == series.parameters.count("tag");
      });
  const bool may_name_single_runs = has_only_labels && !trial.has_known_sides;
  return {std::move(trial), may_name_single_runs};
}

void check_times(const Series& series) {
  for (std::size_t index = 0; index < series.runs.size(); ++index) {
    const double seconds = series.runs[index].measurement.seconds();
    if (!(seconds > os::to_seconds(store::max_recording_ns))) continue;
    throw Error(series.origins[index] + ": a run of " + text::seconds(seconds) +
                " would take years, so that is a clock's reading or in another unit; --from takes a row for "
                "each run, or a log of readings as EnergiBridge wrote it");
  }
}

// What holds of a whole file holds of the trial only if that is its one file.
void join_into(Trial& whole, Trial part, bool is_alone) {
  std::move(part.series.begin(), part.series.end(), std::back_inserter(whole.series));
  for (const domain::Warning& warning : part.warnings) {
    if (warning.code != no_energy_code || !domain::contains(whole.warnings, warning))
      whole.warnings.push_back(warning);
  }
  whole.was_stopped_by_a_run |= part.was_stopped_by_a_run;
  whole.interleaved = part.interleaved && is_alone;
  if (is_alone) whole.invocation = std::move(part.invocation);
}

void append_runs(Series& whole, const Series& part) {
  whole.runs.insert(whole.runs.end(), part.runs.begin(), part.runs.end());
  whole.origins.insert(whole.origins.end(), part.origins.begin(), part.origins.end());
}

std::vector<Series> join_namesakes(const std::vector<Series>& parts) {
  std::vector<Series> joined;
  std::map<std::pair<std::string, compare::Parameters>, std::size_t> places;
  for (const Series& part : parts) {
    const auto [place, is_new] = places.try_emplace({part.name, part.parameters}, joined.size());
    if (is_new) joined.push_back({.name = part.name, .side = part.side, .parameters = part.parameters});
    append_runs(joined[place->second], part);
  }
  return joined;
}

// Beside other operands, the file is the side, and a command in it is a parameter.
void name_after(Series& series, const std::string& side, bool is_one_series,
                const std::vector<std::string>& within) {
  const bool is_fixed = std::count(within.begin(), within.end(), "command") > 0;
  if (!series.side.empty()) series.parameters.try_emplace("command", is_fixed ? series.name : series.side);
  series.side = side;
  series.name = is_one_series ? side : side + ": " + series.name;
}

// Tags and commands tell series apart, unless each run has its own.
Trial read_operand(const std::string& operand, const std::string& side, const SavedRunsRequest& request,
                   const StatedColumns& stated, std::set<std::string>& used) {
  const bool is_alone = request.operands.size() == 1;
  const std::vector<std::string> files = files_of(operand);
  Trial trial;
  bool are_names_of_runs = request.within.empty();
  for (const std::string& path : files) {
    Part part = read_file(path, stated, used);
    are_names_of_runs &= part.may_name_single_runs;
    join_into(trial, std::move(part.trial), files.size() == 1);
  }
  trial.series = join_namesakes(trial.series);
  are_names_of_runs &= trial.series.size() > 1 && !trial.interleaved &&
                       std::all_of(trial.series.begin(), trial.series.end(),
                                   [](const Series& series) { return series.runs.size() == 1; });
  if (trial.series.size() > 1 && request.within.empty() && (are_names_of_runs || !is_alone)) {
    trial.warnings.push_back(
        {"several_labels", text::quoted(operand) + " has " + std::to_string(trial.series.size()) +
                               " different tags or commands, such as " + text::quoted(trial.series[1].name) +
                               (are_names_of_runs ? "; none repeats, so they are taken as runs of one program"
                                                  : "; each is a side of its own")});
  }
  if (are_names_of_runs) {
    for (Series& series : trial.series)
      series = {.runs = std::move(series.runs), .origins = std::move(series.origins)};
    trial.series = join_namesakes(trial.series);
  }
  for (Series& series : trial.series) {
    check_times(series);
    if (trial.series.size() == 1 || !is_alone)
      name_after(series, side, trial.series.size() == 1, request.within);
  }
  return trial;
}

// Such as "old/run-*.csv" for "old/run-07.csv".
std::string pattern_of(std::string path) {
  const std::size_t last = path.find_last_of("0123456789");
  if (last == std::string::npos || path.find_first_of(os::path_separators, last) != std::string::npos)
    return path;
  const std::size_t first = path.find_last_not_of("0123456789", last) + 1;
  return path.replace(first, last + 1 - first, "*");
}

// The shell has expanded `old/*.csv new/*.csv`, and lost where one side ends.
void regroup_single_runs(std::vector<Series>& all) {
  const auto is_single = [](const Series& series) { return series.runs.size() == 1; };
  if (all.size() <= 2 || !std::all_of(all.begin(), all.end(), is_single)) return;
  for (Series& series : all) {
    series.name = series.side = pattern_of(series.name);
    series.parameters.clear();
  }
  std::size_t groups = 1;
  for (std::size_t index = 1; index < all.size(); ++index)
    groups += all[index].name != all[index - 1].name ? 1 : 0;
  all = join_namesakes(all);
  // Otherwise that number more likely names the side, as in run1-O2.csv.
  const auto is_plausible = [&](const Series& series) { return series.runs.size() >= all.size(); };
  if (all.size() >= 2 && groups == all.size() && std::all_of(all.begin(), all.end(), is_plausible)) return;
  throw Error(
      "each file holds one run, and their names do not tell the sides apart; give a folder or a quoted "
      "pattern for each side, as in --from 'old-*.csv' 'new-*.csv'");
}

// A misspelt name would otherwise leave the file to be read in another way, without a word.
void check_statements(const StatedColumns& columns, const std::set<std::string>& used) {
  for (const StatedColumn& column : columns) {
    if (used.contains(column.heading)) continue;
    throw Error("--column: no table of runs here has a column " + text::quoted(column.heading) +
                "; check its name, or leave it out for a file that says what its columns are");
  }
}

}  // namespace

bool names_files(const std::string& operand) {
  return os::status(operand) || !os::match_paths(operand).empty();
}

Trial read_saved_runs(const SavedRunsRequest& request) {
  StatedColumns stated = request.columns;
  for (const std::string& heading : request.within) stated.push_back({heading});
  std::set<std::string> used;
  std::vector<std::string> sides;
  Trial trial;
  for (const std::string& operand : request.operands)
    join_into(trial, read_operand(operand, compare::distinct_name(operand, sides), request, stated, used),
              request.operands.size() == 1);
  if (!trial.interleaved && trial.series.size() == request.operands.size()) regroup_single_runs(trial.series);
  check_statements(request.columns, used);
  if (trial.series.size() < 2) {
    const std::string found = trial.series.empty()
                                  ? ""
                                  : ", but " + text::quoted(trial.series[0].name) + " is one, of " +
                                        text::counted(trial.series[0].runs.size(), "run");
    throw Error("a comparison needs two sets of runs" + found +
                "; give a file or folder for each side, or name the "
                "column that tells them apart with --column NAME=factor");
  }
  store::check_count(trial.series.size(), store::max_saved_series, "sets of runs", "compare a part of them");
  std::vector<std::string> names;
  for (Series& series : trial.series) {
    series.name = compare::distinct_name(series.name, names);
    infer_totals(series.runs);
  }
  return trial;
}

}  // namespace joules::import
