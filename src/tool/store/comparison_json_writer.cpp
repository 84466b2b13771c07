// A comparison for programs: JSON and CSV.
#include "report/terminal/comparison.hpp"
#include "store/run_json.hpp"
#include "text/csv.hpp"
#include "text/number.hpp"

namespace joules::format {
namespace {

using profile::Comparison;
using profile::Contrast;

bool has_context(const profile::Run& run) { return !run.context().version.empty(); }

const char* test_name(const Contrast& contrast) { return contrast.pairs ? "signed-rank" : "rank-sum"; }

double pair_count(const Contrast& contrast) {
  return contrast.pairs ? static_cast<double>(*contrast.pairs) : NAN;
}

void write_series(text::JsonWriter& json, const profile::Series& series) {
  json.begin_object();
  json.key("name").string(series.name);
  json.key("parameters").begin_object();
  for (const auto& [name, value] : series.parameters) json.key(name).string(value);
  json.end();
  json.key("runs").begin_array();
  for (const profile::Run& run : series.runs) {
    if (has_context(run)) {
      meter::begin_document(json, "run", run.warnings, run.context());
    } else {
      json.begin_object();
    }
    write_run(json, run);
    json.end();
  }
  json.end().end();
}

void write_summary(text::JsonWriter& json, const std::string& prefix, const profile::Summary& summary) {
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
  json.key("interval").begin_array().number(contrast.interval.low).number(contrast.interval.high).end();
  json.key("test").string(test_name(contrast));
  json.key("pairs").number(pair_count(contrast));
  json.key("statistic").number(contrast.statistic);
  json.key("p_value").number(contrast.p_value);
  json.key("p_adjusted").number(contrast.p_adjusted);
  json.key("verdict").string(name_of(contrast.verdict));
  json.end();
}

}  // namespace

std::string comparison_json(const Comparison& comparison, const meter::Context& fallback) {
  const std::vector<profile::Run>& first_runs = comparison.trial.series[0].runs;
  text::JsonWriter json;
  meter::begin_document(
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
  for (const profile::Series& series : comparison.trial.series) write_series(json, series);
  return json.end().end().take();
}

std::string comparison_csv(const Comparison& comparison) {
  std::string out =
      "name,reference,metric,unit,quality,count,mean,standard_deviation,reference_count,reference_mean,"
      "reference_standard_deviation,ratio,interval_low,interval_high,test,pairs,statistic,p_value,p_adjusted,"
      "verdict\n";
  for (const Contrast& contrast : comparison.contrasts) {
    const std::string unit = contrast.metric == profile::Metric::seconds ? "s" : "J";
    out += text::csv_row({text::csv_text(comparison.trial.series[contrast.series].name),
                          text::csv_text(comparison.trial.series[0].name),
                          name_of(contrast.metric),
                          unit + (comparison.per_work ? "/work" : ""),
                          to_string(contrast.quality),
                          std::to_string(contrast.summary.count),
                          text::exact(contrast.summary.mean),
                          text::exact(contrast.summary.standard_deviation),
                          std::to_string(contrast.reference.count),
                          text::exact(contrast.reference.mean),
                          text::exact(contrast.reference.standard_deviation),
                          text::exact(contrast.ratio),
                          text::exact(contrast.interval.low),
                          text::exact(contrast.interval.high),
                          test_name(contrast),
                          text::exact(pair_count(contrast)),
                          text::exact(contrast.statistic),
                          text::exact(contrast.p_value),
                          text::exact(contrast.p_adjusted),
                          name_of(contrast.verdict)});
  }
  return out;
}

}  // namespace joules::format
