#include "report/export/exports.hpp"
#include "store/runs_file.hpp"
#include "text/csv.hpp"
#include "text/number.hpp"

namespace joules::report {
namespace {

std::string unit_of(compare::Metric metric, bool per_work) {
  std::string unit = traits_of(metric).unit;
  if (!per_work || metric == compare::Metric::watts) return unit;
  return unit + (metric == compare::Metric::edp ? "/work^2" : "/work");
}

}  // namespace

std::string comparison_csv(const compare::Comparison& comparison) {
  std::string out =
      "name,reference,metric,unit,quality,count,mean,standard_deviation,reference_count,reference_mean,"
      "reference_standard_deviation,ratio,interval_low,interval_high,test,pairs,statistic,p_value,p_adjusted,"
      "verdict,median,lower_quartile,upper_quartile,reference_median,reference_lower_quartile,"
      "reference_upper_quartile,cliffs_delta";
  for (const std::string& name : comparison.study.within)
    out += "," + text::csv_text(std::string(store::parameter_prefix) + name);
  out += "\n";
  for (const compare::Contrast& contrast : comparison.contrasts) {
    const compare::Series& series = comparison.trial.series[contrast.pair.series];
    std::vector<std::string> row = {text::csv_text(series.name),
                                    text::csv_text(comparison.trial.series[contrast.pair.reference].name),
                                    name_of(contrast.metric),
                                    unit_of(contrast.metric, comparison.per_work),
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
                                    contrast.test_name(),
                                    text::exact(contrast.pair_count()),
                                    text::exact(contrast.statistic),
                                    text::exact(contrast.p_value),
                                    text::exact(contrast.p_adjusted),
                                    name_of(contrast.verdict)};
    for (const compare::Summary& summary : {contrast.summary, contrast.reference}) {
      for (const double value : {summary.median, summary.lower_quartile, summary.upper_quartile})
        row.push_back(text::exact(value));
    }
    row.push_back(text::exact(contrast.cliffs_delta));
    for (const std::string& name : comparison.study.within)
      row.push_back(text::csv_text(series.parameters.at(name)));
    out += text::csv_row(row);
  }
  return out;
}

}  // namespace joules::report
