#include "store/comparison_json.hpp"
#include "store/run_json.hpp"

namespace joules::store {
namespace {

using compare::Comparison;
using compare::Contrast;

bool has_context(const profile::Run& run) { return !run.context().version.empty(); }

void write_series(text::JsonWriter& json, const compare::Series& series) {
  json.begin_object();
  json.key("name").string(series.name);
  json.key("side").string(series.side);
  json.key("parameters").begin_object();
  for (const auto& [name, value] : series.parameters) json.key(name).string(value);
  json.end();
  json.key("runs").begin_array();
  for (const profile::Run& run : series.runs) {
    if (has_context(run)) {
      domain::begin_document(json, "run", run.warnings, run.context());
    } else {
      json.begin_object();
    }
    write_run(json, run);
    json.end();
  }
  json.end().end();
}

void write_summary(text::JsonWriter& json, const std::string& prefix, const compare::Summary& summary) {
  json.key(prefix + "count").number(static_cast<double>(summary.count));
  json.key(prefix + "mean").number(summary.mean);
  json.key(prefix + "standard_deviation").number(summary.standard_deviation);
  json.key(prefix + "min").number(summary.min);
  json.key(prefix + "max").number(summary.max);
  json.key(prefix + "median").number(summary.median);
  json.key(prefix + "lower_quartile").number(summary.lower_quartile);
  json.key(prefix + "upper_quartile").number(summary.upper_quartile);
}

void write_contrast(text::JsonWriter& json, const Comparison& comparison, const Contrast& contrast) {
  json.begin_object();
  json.key("name").string(comparison.trial.series[contrast.pair.series].name);
  json.key("reference").string(comparison.trial.series[contrast.pair.reference].name);
  json.key("within").begin_object();
  for (const std::string& name : comparison.study.within)
    json.key(name).string(comparison.trial.series[contrast.pair.series].parameters.at(name));
  json.end();
  json.key("metric").string(name_of(contrast.metric));
  json.key("quality").string(to_string(contrast.quality));
  write_summary(json, "", contrast.summary);
  write_summary(json, "reference_", contrast.reference);
  json.key("ratio").number(contrast.ratio);
  json.key("interval").numbers({contrast.interval.low, contrast.interval.high});
  json.key("cliffs_delta").number(contrast.cliffs_delta);
  json.key("test").string(contrast.test_name());
  json.key("pairs").number(contrast.pair_count());
  json.key("statistic").number(contrast.statistic);
  json.key("p_value").number(contrast.p_value);
  json.key("p_adjusted").number(contrast.p_adjusted);
  json.key("verdict").string(name_of(contrast.verdict));
  json.end();
}

void write_metrics(text::JsonWriter& json, const char* key, const compare::Metrics& metrics) {
  json.key(key).begin_array();
  for (const compare::Metric metric : metrics) json.string(name_of(metric));
  json.end();
}

void write_gate(text::JsonWriter& json, const Comparison& comparison, const compare::Gate& gate) {
  json.begin_object().key("limit").number(gate.limit).key("outcome").string(name_of(gate.outcome));
  json.key("rulings").begin_array();
  for (const compare::Ruling& ruling : gate.rulings) {
    json.begin_object().key("name").string(comparison.trial.series[ruling.pair.series].name);
    json.key("outcome").string(name_of(ruling.outcome)).key("reason").string(name_of(ruling.reason)).end();
  }
  json.end().end();
}

}  // namespace

std::string comparison_json(const Comparison& comparison, const domain::Context& fallback) {
  const std::vector<profile::Run>& first_runs = comparison.trial.series[0].runs;
  text::JsonWriter json;
  domain::begin_document(
      json, "compare", comparison.warnings,
      !first_runs.empty() && has_context(first_runs[0]) ? first_runs[0].context() : fallback,
      &comparison.trial.invocation);
  json.key("interleaved").boolean(comparison.trial.interleaved);
  json.key("per_work").boolean(comparison.per_work);
  json.key("margin").number(comparison.margin);
  json.key("metric").string(name_of(comparison.main_metric));
  write_metrics(json, "metrics", comparison.metrics);
  write_metrics(json, "table_metrics", comparison.table_metrics);
  json.key("within").strings(comparison.study.within);
  json.key("stopped_by_a_run").boolean(comparison.trial.was_stopped_by_a_run);
  json.key("fell_back_to_time").boolean(comparison.fell_back_to_time);
  json.key("gate");
  if (comparison.gate) {
    write_gate(json, comparison, *comparison.gate);
  } else {
    json.null();
  }
  json.key("comparisons").begin_array();
  for (const Contrast& contrast : comparison.contrasts) write_contrast(json, comparison, contrast);
  json.end();
  json.key("results").begin_array();
  for (const compare::Series& series : comparison.trial.series) write_series(json, series);
  return json.end().end().take();
}

}  // namespace joules::store
