#include "report/export/exports.hpp"
#include "text/csv.hpp"
#include "text/number.hpp"

namespace joules::report {

std::string comparison_csv(const compare::Comparison& comparison) {
  std::string out =
      "name,reference,metric,unit,quality,count,mean,standard_deviation,reference_count,reference_mean,"
      "reference_standard_deviation,ratio,interval_low,interval_high,test,pairs,statistic,p_value,p_adjusted,"
      "verdict\n";
  for (const compare::Contrast& contrast : comparison.contrasts) {
    const std::string unit = contrast.metric == compare::Metric::seconds ? "s" : "J";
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
                          contrast.test_name(),
                          text::exact(contrast.pair_count()),
                          text::exact(contrast.statistic),
                          text::exact(contrast.p_value),
                          text::exact(contrast.p_adjusted),
                          name_of(contrast.verdict)});
  }
  return out;
}

}  // namespace joules::report
