#include "import/saved_runs.hpp"

#include <algorithm>
#include <map>

#include "compare/contender.hpp"
#include "import/run_table_reader.hpp"
#include "os/file.hpp"
#include "store/comparison_json.hpp"
#include "store/input_limits.hpp"
#include "text/strings.hpp"

namespace joules::import {
namespace {

using compare::Series;
using compare::Trial;

std::vector<std::string> files_of(const std::string& operand) {
  std::vector<std::string> files;
  if (os::is_directory(operand)) {
    for (const std::string& name : os::list_directory(operand)) {
      const std::string lower = text::to_lower(name);
      if (!name.starts_with('.') && (lower.ends_with(".csv") || lower.ends_with(".json")))
        files.push_back(operand + (operand.ends_with('/') ? "" : "/") + name);
    }
    if (files.empty())
      throw Error(text::quoted(operand) + " has no .csv or .json file; name the files of the runs");
    return files;
  }
  if (!os::status(operand)) files = os::match_paths(operand);
  return files.empty() ? std::vector{operand} : files;
}

Trial read_file(const std::string& path) {
  const std::string content =
      os::read_text(path, store::max_saved_bytes, "--from takes files or folders of saved runs");
  const bool is_json = text::trim(content).starts_with('{') || text::to_lower(path).ends_with(".json");
  return is_json ? store::read_runs_json(content, path) : read_runs_csv(content, path);
}

void append_runs(Series& whole, const Series& part) {
  whole.runs.insert(whole.runs.end(), part.runs.begin(), part.runs.end());
  whole.origins.insert(whole.origins.end(), part.origins.begin(), part.origins.end());
}

std::vector<Series> join_namesakes(const std::vector<Series>& parts) {
  std::vector<Series> joined;
  std::map<std::string, std::size_t> places;
  for (const Series& part : parts) {
    const auto [place, is_new] = places.try_emplace(part.name, joined.size());
    if (is_new) joined.push_back({.name = part.name, .parameters = part.parameters});
    append_runs(joined[place->second], part);
  }
  return joined;
}

// Tags and commands tell series apart, unless each run has its own.
Trial read_operand(const std::string& operand, bool is_alone) {
  const std::vector<std::string> files = files_of(operand);
  Trial trial;
  for (const std::string& path : files) {
    const Trial part = read_file(path);
    trial.series.insert(trial.series.end(), part.series.begin(), part.series.end());
    domain::append(trial.warnings, part.warnings);
    trial.interleaved = part.interleaved && files.size() == 1;
  }
  trial.series = join_namesakes(trial.series);
  const bool names_are_labels = std::all_of(trial.series.begin(), trial.series.end(),
                                            [](const Series& series) { return series.runs.size() == 1; });
  const bool is_one_series = trial.series.size() == 1 || (names_are_labels && !trial.interleaved);
  if (trial.series.size() > 1 && (is_one_series || !is_alone)) {
    trial.warnings.push_back(
        {"several_labels", text::quoted(operand) + " has " + std::to_string(trial.series.size()) +
                               " different tags or commands, such as " + text::quoted(trial.series[1].name) +
                               (is_one_series ? "; none repeats, so they are taken as runs of one program"
                                              : "; each is a side of its own")});
  }
  for (Series& series : trial.series) {
    if (is_one_series || !is_alone) series.name = is_one_series ? operand : operand + ": " + series.name;
  }
  trial.series = join_namesakes(trial.series);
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
  for (Series& series : all) series.name = pattern_of(series.name);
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

}  // namespace

Trial read_saved_runs(const std::vector<std::string>& operands) {
  Trial trial;
  for (const std::string& operand : operands) {
    const Trial part = read_operand(operand, operands.size() == 1);
    trial.series.insert(trial.series.end(), part.series.begin(), part.series.end());
    domain::append(trial.warnings, part.warnings);
    trial.interleaved = part.interleaved && operands.size() == 1;
  }
  if (!trial.interleaved) regroup_single_runs(trial.series);
  if (trial.series.size() < 2)
    throw Error("a comparison needs two sets of runs; try `joules compare --from old.csv new.csv`");
  store::check_count(trial.series.size(), store::max_saved_series, "sets of runs", "compare a part of them");
  std::vector<std::string> names;
  for (Series& series : trial.series) {
    series.name = compare::distinct_name(series.name, names);
    infer_totals(series.runs);
  }
  return trial;
}

}  // namespace joules::import
