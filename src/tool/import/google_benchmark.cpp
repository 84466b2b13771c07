// Google Benchmark's JSON, with the counters of joules/gbench.hpp. A repetition is a run, and its
// iterations are its work.
#include "import/imported_run.hpp"
#include "import/other_tools.hpp"
#include "store/input_limits.hpp"
#include "store/json_fields.hpp"

namespace joules::import {
namespace {

namespace fields = store::saved_json;

// It writes NaN and Infinity, which JSON does not have.
std::string with_nulls(std::string_view content) {
  std::string out;
  bool is_in_string = false;
  while (!content.empty()) {
    for (const std::string_view word : {"NaN", "-NaN", "Infinity", "-Infinity"}) {
      if (is_in_string || !content.starts_with(word)) continue;
      out += "null";
      content.remove_prefix(word.size());
    }
    if (content.starts_with('"')) is_in_string = !is_in_string;
    const std::string_view piece = content.substr(0, is_in_string && content.starts_with('\\') ? 2 : 1);
    out += piece;
    content.remove_prefix(piece.size());
  }
  return out;
}

bool is_aggregate(const fields::json& row) {
  if (row.contains("run_type")) return fields::string(row, "run_type") == "aggregate";
  const std::string name = fields::string(row, "name");
  const std::string suffix = name.substr(name.rfind('_') + 1);
  return suffix == "mean" || suffix == "median" || suffix == "stddev" || suffix == "BigO" || suffix == "RMS";
}

profile::Run read_repetition(const fields::json& row, const std::string& sources) {
  if (fields::boolean(row, "error_occurred")) {
    profile::Run failed = make_run({}, NAN);
    failed.exit_status = 1;
    failed.work = 1;
    return failed;
  }
  for (const char* key : {"iterations", "real_time", "time_unit"}) fields::require(row, key);
  const double iterations = fields::amount(row, "iterations");
  const std::optional<double> unit_seconds = seconds_in(fields::string(row, "time_unit"));
  if (!unit_seconds) throw Error(text::quoted(fields::string(row, "time_unit")) + " is not a unit of time");
  std::vector<detail::DomainData> domains;
  if (row.contains("J/iter")) {
    detail::DomainData& whole = domains.emplace_back(
        make_foreign_domain("whole", Kind::machine, fields::number(row, "J/iter") * iterations,
                            fields::number(row, "estimated") > 0 ? "it knows only time and CPU load" : ""));
    const std::string label = fields::string(row, "label");
    for (const Quality quality : {Quality::incomplete, Quality::unresolved}) {
      if (!std::isnan(whole.joules) && label == "energy " + std::string(to_string(quality)))
        whole.quality = quality;
    }
  }
  profile::Run run =
      make_run(std::move(domains), fields::amount(row, "real_time") * *unit_seconds * iterations,
               {.sources = {sources.empty() ? "Google Benchmark" : sources}});
  run.work = iterations;
  if (!row.contains("J/iter")) {
    run.warnings.push_back(
        {no_energy_code, text::quoted(fields::string(row, "name")) +
                             " has no J/iter, so it gives only the time; add joules::EnergyCounters to it"});
  }
  return run;
}

void add_repetitions(compare::Trial& trial, const fields::json& document, const std::string& file_name) {
  fields::require(document, "benchmarks");
  const std::string sources = fields::string(fields::member(document, "context"), "energy");
  for (const fields::json& row : fields::array(document, "benchmarks")) {
    if (is_aggregate(row) || fields::boolean(row, "skipped")) continue;
    fields::require(row, "name");
    const std::string name = fields::string(row, "name");
    store::check_count(trial.series.size() + 1, store::max_saved_runs, "runs");
    compare::Series& series = add_series(trial, "", {{"benchmark", name}}, read_repetition(row, sources),
                                         file_name + " run " + std::to_string(trial.series.size() + 1));
    const std::size_t slash = std::min(name.find('/'), name.size());
    series.parameters["function"] = name.substr(0, slash);
    series.parameters["arguments"] = name.substr(std::min(slash + 1, name.size()));
  }
}

}  // namespace

std::optional<compare::Trial> read_google_benchmark(const SavedFile& file) {
  if (!text::contains(file.content, "\"benchmarks\"")) return std::nullopt;
  compare::Trial trial;
  const bool is_its_file = fields::reading(file.name, "give a file as --benchmark_out wrote it", [&] {
    const std::vector<fields::json> documents = fields::parse_documents(with_nulls(file.content));
    if (documents.empty() || !documents[0].contains("benchmarks")) return false;
    for (const fields::json& document : documents) add_repetitions(trial, document, file.name);
    if (trial.series.empty())
      throw Error("it has no single repetitions, as with --benchmark_report_aggregates_only");
    return true;
  });
  return is_its_file ? std::optional(std::move(trial)) : std::nullopt;
}

}  // namespace joules::import
