#include "compare/metric_sample.hpp"
#include "domain/measurement.hpp"
#include "report/page/page_data.hpp"
#include "report/page/pages.hpp"
#include "report/terminal/terminal.hpp"
#include "text/encoding.hpp"
#include "text/strings.hpp"

namespace joules::report {
namespace {

void write_contrast(text::JsonWriter& json, const compare::Contrast* contrast) {
  if (contrast == nullptr) return;
  json.key("contrast").begin_object().key("ratio").number(contrast->ratio);
  json.key("low").number(contrast->interval.low).key("high").number(contrast->interval.high);
  json.key("p_adjusted").number(contrast->p_adjusted).key("quality").string(to_string(contrast->quality));
  json.key("verdict").string(name_of(contrast->verdict)).end();
}

void write_metric(text::JsonWriter& json, const compare::Comparison& comparison, compare::Metric metric) {
  json.begin_object().key("name").string(name_of(metric)).key("unit").string(traits_of(metric).unit);
  json.key("title").string(metric_title(comparison, metric)).key("groups").begin_array();
  for (const compare::Group& group : comparison.study.groups) {
    json.begin_object().key("title").string(text::printable(comparison.study.title_of(group)));
    json.key("series").begin_array();
    for (const std::size_t series : group.members) {
      const compare::MetricSample sample =
          compare::sample_metric(comparison.trial.series[series], metric, comparison.per_work);
      json.begin_object().key("name").string(text::printable(comparison.study.variants[series]));
      json.key("quality").string(to_string(sample.quality)).key("values").numbers(sample.values);
      write_contrast(json, comparison.find(series, metric));
      json.end();
    }
    json.end().end();
  }
  json.end().end();
}

void write_findings(text::JsonWriter& json, const compare::Comparison& comparison) {
  json.key("findings").begin_array();
  for (const compare::Pair& pair : comparison.pairs()) {
    json.begin_object().key("name").string(text::printable(comparison.trial.series[pair.series].name));
    write_contrast(json, comparison.find(pair.series, comparison.main_metric));
    const compare::Ruling* ruling = comparison.ruling_on(pair.series);
    json.key("gate").string(ruling != nullptr ? name_of(ruling->outcome) : "");
    json.key("caveat").string(has_caveats(comparison, pair) ? conclusion(comparison, pair) : "").end();
  }
  json.end();
}

}  // namespace

std::string comparison_page(const compare::Comparison& comparison) {
  PageData page("comparison");
  text::JsonWriter& json = page.json;
  const compare::Study& study = comparison.study;
  const std::string title = "Against " + study.variants[comparison.pairs().at(0).reference] +
                            (study.within.empty() ? "" : ", within " + text::join(study.within, ", "));
  json.key("title").string(text::printable(title));
  json.key("warnings").strings(domain::texts_of(comparison.warnings));
  json.key("gate").string(comparison.gate ? name_of(comparison.gate->outcome) : "");
  json.key("gate_lines").strings(gate_lines(comparison));
  json.key("main_metric").string(name_of(comparison.main_metric));
  write_findings(json, comparison);
  json.key("metrics").begin_array();
  for (const compare::Metric metric : comparison.metrics) {
    if (std::any_of(comparison.contrasts.begin(), comparison.contrasts.end(),
                    [&](const compare::Contrast& contrast) { return contrast.metric == metric; })) {
      write_metric(json, comparison, metric);
    }
  }
  json.end();
  std::string plain = comparison_text(comparison, {});
  for (const std::string& line : gate_lines(comparison)) plain += line + "\n";
  return page.finish_page("Comparison", plain + domain::warning_lines(comparison.warnings));
}

}  // namespace joules::report
