#include <sstream>

#include "compare/analysis.hpp"
#include "store/comparison_json.hpp"
#include "store/input_limits.hpp"
#include "store/json_fields.hpp"

namespace joules::store {
namespace saved_json {
namespace {

constexpr const char* export_fix = "give a file as --export-json wrote it";

void add_document(compare::Trial& trial, const json& document, const std::string& file_name) {
  if (!document.contains("results") || number(document, "format", 1) > 1) {
    check_kind(document);
    profile::Run run = read_run_keys(document);
    const std::size_t number = trial.series.size() + 1;
    check_count(number, max_saved_runs, "runs");
    trial.series.push_back({.name = text::shell_command(run.command)});
    trial.series.back().add(std::move(run), file_name + (number > 1 ? " run " + std::to_string(number) : ""));
    return;
  }
  std::size_t run_count = 0;
  for (const compare::Series& series : trial.series) run_count += series.runs.size();
  trial.interleaved = trial.series.empty() && boolean(document, "interleaved");
  for (const json& result : array(document, "results")) {
    require(result, "runs");
    check_count(trial.series.size() + 1, max_saved_series, "results");
    check_count(run_count += array(result, "runs").size(), max_saved_runs, "runs");
    compare::Series& series = trial.series.emplace_back(compare::Series{.name = string(result, "name")});
    for (const auto& [name, value] : member(result, "parameters").items())
      series.parameters[name] = value.get<std::string>();
    for (const json& run : array(result, "runs")) {
      series.add(read_run_keys(run), file_name + " run " + std::to_string(series.runs.size() + 1) + " of " +
                                         text::quoted(series.name));
    }
  }
}

compare::Comparison analyse_as_recorded(compare::Trial trial, const json& document) {
  compare::AnalysisOptions options;
  options.margin = amount(document, "margin", options.margin);
  for (const compare::Metric metric : compare::all_metrics) {
    if (member(document, "metric") == name_of(metric)) options.metric = metric;
  }
  for (const json& contrast : array(document, "comparisons"))
    options.paired |= member(contrast, "test") == "signed-rank";
  compare::Comparison comparison = compare::analyse(std::move(trial), options);
  if (document.contains("warnings")) comparison.warnings = read_warnings(document);
  if (const double limit = number(member(document, "gate"), "limit"); !std::isnan(limit))
    comparison.gate = compare::judge_gate(comparison, limit);
  return comparison;
}

}  // namespace

}  // namespace saved_json

compare::Trial read_runs_json(std::string_view content, const std::string& file_name) {
  compare::Trial trial;
  saved_json::reading(file_name, saved_json::export_fix, [&] {
    std::istringstream stream{std::string(saved_json::checked_text(content))};
    for (nlohmann::json document; !(stream >> std::ws).eof();) {
      stream >> document;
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
