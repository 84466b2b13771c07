// The file of hyperfine's --export-json. It has the seconds of each run, and no energy.
#include <climits>

#include "compare/contender.hpp"
#include "compare/study.hpp"
#include "import/imported_run.hpp"
#include "import/other_tools.hpp"
#include "store/input_limits.hpp"
#include "store/json_fields.hpp"

namespace joules::import {
namespace {

compare::Series read_timings(const store::saved_json::json& result, const std::string& file_name) {
  using namespace store::saved_json;
  for (const char* key : {"command", "times"}) require(result, key);
  compare::Series series{.name = string(result, "command")};
  for (const auto& [name, value] : member(result, "parameters").items())
    series.parameters[name] = value.get<std::string>();
  // Before 1.11 there was one, without a name.
  if (!member(result, "parameter").is_null()) series.parameters["parameter"] = string(result, "parameter");
  series.side = compare::side_from_name(series);
  const json& statuses = array(result, "exit_codes");
  for (const json& seconds : array(result, "times")) {
    profile::Run run = make_run({}, store::checked_number(seconds.get<double>(), "times"));
    if (const std::size_t index = series.runs.size(); index < statuses.size()) {
      // It is null after a signal.
      const double status = statuses[index].is_null() ? 128 : statuses[index].get<double>();
      run.exit_status = static_cast<int>(std::clamp<double>(status, INT_MIN, INT_MAX));
    }
    series.add(std::move(run), file_name + " run " + std::to_string(series.runs.size() + 1) + " of " +
                                   text::quoted(series.name));
  }
  return series;
}

}  // namespace

std::optional<compare::Trial> read_hyperfine(const SavedFile& file) {
  using namespace store::saved_json;
  if (!text::contains(file.content, "\"times\"") && !text::contains(file.content, "\"stddev\""))
    return std::nullopt;
  compare::Trial trial;
  const bool is_its_file = reading(file.name, "give a file as --export-json wrote it", [&] {
    std::size_t run_count = 0;
    for (const json& document : parse_documents(file.content)) {
      const json& results = member(document, "results");
      if (!results.is_array() || results.empty() || !results[0].contains("command") ||
          results[0].contains("runs"))
        return false;
      std::vector<std::string> names;
      for (const json& result : results) {
        store::check_count(names.size() + 1, store::max_saved_series, "results");
        store::check_count(run_count += array(result, "times").size(), store::max_saved_runs, "runs");
        compare::Series& series = trial.series.emplace_back(read_timings(result, file.name));
        series.name = compare::distinct_name(series.name, names);
      }
    }
    return !trial.series.empty();
  });
  if (!is_its_file) return std::nullopt;
  trial.warnings.push_back({no_energy_code, "hyperfine measures no energy, so only the time is compared"});
  return trial;
}

}  // namespace joules::import
