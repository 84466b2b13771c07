#include "compare/analysis.hpp"
#include "compare/gate.hpp"
#include "store/comparison_json.hpp"
#include "store/input_limits.hpp"
#include "store/json_fields.hpp"

namespace joules::store {
namespace saved_json {
namespace {

constexpr const char* export_fix = "give a file as --export-json wrote it";

// Version 0.1.0 said so only in a warning, whose words are thus part of its format.
bool was_stopped_by_a_run(const json& document) {
  if (document.contains("stopped_by_a_run")) return boolean(document, "stopped_by_a_run");
  const std::vector<std::string> warnings = strings(document, "warnings");
  return std::any_of(warnings.begin(), warnings.end(), [](const std::string& warning) {
    return warning.starts_with("only the finished runs are compared: ") &&
           warning.ends_with("(--ignore-failure goes on regardless)");
  });
}

domain::Invocation read_invocation(const json& context) {
  domain::Invocation invocation{.command_line = string(context, "command_line")};
  if (const json& seed = member(context, "seed"); seed.is_number_unsigned())
    invocation.seed = seed.get<std::uint64_t>();
  return invocation;
}

compare::Metrics read_metrics(const json& document, const char* key) {
  compare::Metrics metrics;
  for (const std::string& name : strings(document, key)) {
    if (const auto metric = compare::metric_named(name)) metrics.push_back(*metric);
  }
  return metrics;
}

void add_document(compare::Trial& trial, const json& document, const std::string& file_name) {
  if (!document.contains("results") || number(document, "format", 1) > 1) {
    check_kind(document);
    profile::Run run = read_run_keys(document);
    const std::size_t number = trial.series.size() + 1;
    check_count(number, max_saved_runs, "runs");
    trial.series.push_back(
        {.name = text::shell_command(run.command), .side = text::shell_command(run.command)});
    trial.series.back().add(std::move(run), file_name + (number > 1 ? " run " + std::to_string(number) : ""));
    return;
  }
  std::size_t run_count = 0;
  for (const compare::Series& series : trial.series) run_count += series.runs.size();
  trial.interleaved = trial.series.empty() && boolean(document, "interleaved");
  trial.has_known_sides = true;
  trial.was_stopped_by_a_run |= was_stopped_by_a_run(document);
  trial.invocation =
      trial.series.empty() ? read_invocation(member(document, "context")) : domain::Invocation{};
  for (const json& result : array(document, "results")) {
    require(result, "runs");
    check_count(trial.series.size() + 1, max_saved_series, "results");
    check_count(run_count += array(result, "runs").size(), max_saved_runs, "runs");
    compare::Series& series = trial.series.emplace_back(compare::Series{.name = string(result, "name")});
    for (const auto& [name, value] : member(result, "parameters").items())
      series.parameters[name] = value.get<std::string>();
    series.side = result.contains("side") ? string(result, "side") : compare::side_from_name(series);
    for (const json& run : array(result, "runs")) {
      series.add(read_run_keys(run), file_name + " run " + std::to_string(series.runs.size() + 1) + " of " +
                                         text::quoted(series.name));
    }
  }
}

compare::Comparison analyse_as_recorded(compare::Trial trial, const json& document) {
  compare::AnalysisOptions options;
  options.margin = amount(document, "margin", options.margin);
  options.metric = compare::metric_named(string(document, "metric"));
  options.within = strings(document, "within");
  options.more_metrics = read_metrics(document, "table_metrics");
  options.recorded_metrics = read_metrics(document, "metrics");
  using enum compare::Metric;
  if (options.recorded_metrics.empty())
    options.recorded_metrics = {total, program, package, dram, gpu, seconds};
  for (const json& contrast : array(document, "comparisons"))
    options.paired |= member(contrast, "test") == "signed-rank";
  compare::Comparison comparison = compare::analyse(std::move(trial), options);
  comparison.fell_back_to_time = boolean(document, "fell_back_to_time");
  if (document.contains("warnings")) comparison.warnings = read_warnings(document);
  if (const double limit = number(member(document, "gate"), "limit"); !std::isnan(limit))
    comparison.gate = compare::judge_gate(comparison, limit);
  return comparison;
}

}  // namespace

}  // namespace saved_json

bool is_json_file(std::string_view content, std::string_view file_name) {
  return text::trim(content).starts_with('{') || text::to_lower(file_name).ends_with(".json");
}

compare::Trial read_runs_json(std::string_view content, const std::string& file_name) {
  compare::Trial trial;
  saved_json::reading(file_name, saved_json::export_fix, [&] {
    for (const nlohmann::json& document : saved_json::parse_documents(content)) {
      if (!document.is_array()) {
        saved_json::add_document(trial, document, file_name);
        continue;
      }
      for (const nlohmann::json& element : document) saved_json::add_document(trial, element, file_name);
    }
    if (trial.series.empty()) throw Error("it holds no run");
  });
  return trial;
}

std::optional<compare::Comparison> read_comparison(std::string_view content, const std::string& file_name) {
  const nlohmann::json document = saved_json::reading(file_name, saved_json::export_fix, [&] {
    return nlohmann::json::parse(saved_json::checked_text(content), nullptr, false);
  });
  if (saved_json::member(document, "kind") != "compare") return std::nullopt;
  compare::Trial trial = read_runs_json(content, file_name);
  if (trial.series.size() < 2) throw Error(text::quoted(file_name) + " compares nothing; record it anew");
  return saved_json::reading(file_name, saved_json::export_fix,
                             [&] { return saved_json::analyse_as_recorded(std::move(trial), document); });
}

}  // namespace joules::store
