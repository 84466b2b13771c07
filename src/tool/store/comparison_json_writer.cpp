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
}

void write_contrast(text::JsonWriter& json, const Comparison& comparison, const Contrast& contrast) {
  json.begin_object();
  json.key("name").string(comparison.trial.series[contrast.series].name);
  json.key("reference").string(comparison.trial.series[0].name);
  json.key("metric").string(name_of(contrast.metric));
  json.key("quality").string(to_string(contrast.quality));
  write_summary(json, "", contrast.summary);
  write_summary(json, "reference_", contrast.reference);
  json.key("ratio").number(contrast.ratio);
  json.key("interval").numbers({contrast.interval.low, contrast.interval.high});
  json.key("test").string(contrast.test_name());
  json.key("pairs").number(contrast.pair_count());
  json.key("statistic").number(contrast.statistic);
  json.key("p_value").number(contrast.p_value);
  json.key("p_adjusted").number(contrast.p_adjusted);
  json.key("verdict").string(name_of(contrast.verdict));
  json.end();
}

}  // namespace

std::string comparison_json(const Comparison& comparison, const domain::Context& fallback) {
  const std::vector<profile::Run>& first_runs = comparison.trial.series[0].runs;
  text::JsonWriter json;
  domain::begin_document(
      json, "compare", comparison.warnings,
      !first_runs.empty() && has_context(first_runs[0]) ? first_runs[0].context() : fallback);
  json.key("interleaved").boolean(comparison.trial.interleaved);
  json.key("per_work").boolean(comparison.per_work);
  json.key("margin").number(comparison.margin);
  json.key("metric").string(name_of(comparison.main_metric));
  json.key("gate");
  if (comparison.gate) {
    json.begin_object().key("limit").number(comparison.gate->limit);
    json.key("outcome").string(name_of(comparison.gate->outcome)).end();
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
