#include "compare/analysis.hpp"

#include <algorithm>

#include "compare/cautions.hpp"
#include "compare/metric_sample.hpp"
#include "compare/rank_statistics.hpp"
#include "compare/ratio_interval.hpp"
#include "text/strings.hpp"

namespace joules::compare {
namespace {

constexpr double significance = 0.05;

struct Samples {
  std::size_t series;
  Metric metric;
  MetricSample own;
  MetricSample reference;
};

void check_pairs(const std::vector<Series>& all) {
  for (const Series& series : all) {
    if (series.runs.size() == all[0].runs.size()) continue;
    throw Error("--paired needs as many runs on each side, but " + text::quoted(all[0].name) + " has " +
                std::to_string(all[0].runs.size()) + " and " + text::quoted(series.name) + " has " +
                std::to_string(series.runs.size()) + "; leave --paired out");
  }
}

void decide_per_work(Comparison& comparison) {
  std::vector<std::string> without;
  for (const Series& series : comparison.trial.series) {
    if (std::none_of(series.runs.begin(), series.runs.end(), [](const auto& run) { return run.work > 0; }))
      without.push_back(text::quoted(series.name));
  }
  comparison.per_work = without.empty();
  if (without.empty() || without.size() == comparison.trial.series.size()) return;
  comparison.warnings.push_back(
      {"no_work", "whole runs are compared, not units of work, because none was reported by " +
                      text::join(without, ", ")});
}

std::string list_domains(const MetricSample& sample) {
  return sample.domains.empty() ? "nothing"
                                : text::join({sample.domains.begin(), sample.domains.end()}, " + ");
}

std::vector<Samples> comparable_samples(Comparison& comparison) {
  const std::vector<Series>& all = comparison.trial.series;
  std::vector<Samples> comparable;
  for (std::size_t series = 1; series < all.size(); ++series) {
    for (const Metric metric : all_metrics) {
      Samples samples{series, metric, sample_metric(all[series], metric, comparison.per_work),
                      sample_metric(all[0], metric, comparison.per_work)};
      if (samples.own.valid_values().empty() || samples.reference.valid_values().empty()) continue;
      if (samples.own.domains == samples.reference.domains) {
        comparable.push_back(std::move(samples));
        continue;
      }
      comparison.warnings.push_back({"unlike_domains:" + std::string(name_of(metric)),
                                     std::string(name_of(metric)) + " is not compared: it covers " +
                                         list_domains(samples.reference) + " in " +
                                         text::quoted(all[0].name) + ", but " + list_domains(samples.own) +
                                         " in " + text::quoted(all[series].name)});
    }
  }
  return comparable;
}

// Pairing by round takes drift out. With few rounds the paired test can reach no verdict whatever the
// values, so the choice rests on the counts alone.
bool rounds_suffice_for_pairs(const std::vector<Series>& all, std::size_t test_count) {
  return std::all_of(all.begin(), all.end(), [&](const Series& series) {
    return least_signed_rank_p(series.runs.size()) * static_cast<double>(test_count) < significance;
  });
}

void test_pairs(const Samples& samples, Contrast& contrast) {
  std::vector<double> own;
  std::vector<double> reference;
  for (std::size_t run = 0; run < std::min(samples.own.values.size(), samples.reference.values.size());
       ++run) {
    if (std::isnan(samples.own.values[run]) || std::isnan(samples.reference.values[run])) continue;
    own.push_back(samples.own.values[run]);
    reference.push_back(samples.reference.values[run]);
  }
  const RankTest test = signed_rank_test(own, reference);
  contrast.pairs = own.size();
  contrast.statistic = test.statistic;
  contrast.p_value = test.p_value;
  // The ratio also rests on runs that have lost their partner.
  const RatioInterval interval = paired_ratio_interval(own, reference);
  contrast.interval = {std::min(interval.low, contrast.ratio), std::max(interval.high, contrast.ratio)};
}

Contrast contrast_of(const Samples& samples, bool paired) {
  const std::vector<double> own = samples.own.valid_values();
  const std::vector<double> reference = samples.reference.valid_values();
  Contrast contrast{.series = samples.series,
                    .metric = samples.metric,
                    .quality = std::max(samples.own.quality, samples.reference.quality),
                    .lacks_a_domain = samples.own.lacks_a_domain || samples.reference.lacks_a_domain,
                    .summary = summarise(own),
                    .reference = summarise(reference)};
  if (contrast.reference.mean > 0) contrast.ratio = contrast.summary.mean / contrast.reference.mean;
  if (paired) {
    test_pairs(samples, contrast);
    return contrast;
  }
  const RankTest test = rank_sum_test(own, reference);
  contrast.statistic = test.statistic;
  contrast.p_value = test.p_value;
  contrast.interval = independent_ratio_interval(own, reference);
  return contrast;
}

Verdict verdict_of(const Contrast& contrast, double margin) {
  // Two one-sided tests, each at 2.5 %.
  if (contrast.interval.low >= 1 - margin && contrast.interval.high <= 1 + margin) return Verdict::same;
  if (contrast.p_adjusted < significance && contrast.interval.high < 1) return Verdict::less;
  if (contrast.p_adjusted < significance && contrast.interval.low > 1) return Verdict::more;
  return Verdict::inconclusive;
}

void give_verdicts(Comparison& comparison) {
  std::vector<double> p_values;
  p_values.reserve(comparison.contrasts.size());
  for (const Contrast& contrast : comparison.contrasts) p_values.push_back(contrast.p_value);
  const std::vector<double> adjusted = holm_adjust(p_values);
  for (std::size_t index = 0; index < adjusted.size(); ++index) {
    Contrast& contrast = comparison.contrasts[index];
    contrast.p_adjusted = adjusted[index];
    contrast.verdict = verdict_of(contrast, comparison.margin);
  }
}

void warn_of_too_few_runs(Comparison& comparison, bool must_pair) {
  const auto tests = static_cast<double>(comparison.contrasts.size());
  const bool is_hopeless =
      std::any_of(comparison.contrasts.begin(), comparison.contrasts.end(), [&](const Contrast& contrast) {
        const double least_p = contrast.pairs
                                   ? least_signed_rank_p(*contrast.pairs)
                                   : least_rank_sum_p(contrast.summary.count, contrast.reference.count);
        return contrast.verdict == Verdict::inconclusive && least_p * tests >= significance;
      });
  if (!is_hopeless) return;
  std::size_t needed = 2;
  while ((must_pair ? least_signed_rank_p(needed) : least_rank_sum_p(needed, needed)) * tests >= significance)
    ++needed;
  comparison.warnings.push_back(
      {"too_few_runs", "too few runs for the rank test to show a difference of any size; make at least " +
                           std::to_string(needed) + " valid runs of each"});
}

bool is_whole(const Contrast* contrast) { return contrast != nullptr && !contrast->lacks_a_domain; }

Metric default_metric(const Comparison& comparison) {
  for (const Metric metric : {Metric::program, Metric::total, Metric::package}) {
    std::size_t series = 1;
    while (series < comparison.trial.series.size() && is_whole(comparison.find(series, metric))) ++series;
    if (series == comparison.trial.series.size()) return metric;
  }
  return Metric::seconds;
}

}  // namespace

Comparison analyse(Trial trial, const AnalysisOptions& options) {
  if (options.paired && !trial.interleaved) check_pairs(trial.series);
  Comparison comparison{.trial = std::move(trial), .margin = options.margin};
  const std::vector<Series>& all = comparison.trial.series;
  comparison.warnings = comparison.trial.warnings;
  decide_per_work(comparison);
  for (const Series& series : all) append(comparison.warnings, describe_gaps(series, comparison.per_work));

  const std::vector<Samples> comparable = comparable_samples(comparison);
  const bool paired =
      options.paired || (comparison.trial.interleaved && rounds_suffice_for_pairs(all, comparable.size()));
  for (const Samples& samples : comparable) comparison.contrasts.push_back(contrast_of(samples, paired));
  give_verdicts(comparison);
  comparison.main_metric = options.metric.value_or(default_metric(comparison));
  warn_of_too_few_runs(comparison, options.paired);
  append(comparison.warnings, find_cautions(comparison));
  return comparison;
}

Gate judge_gate(const Comparison& comparison, double limit) {
  Gate gate{.limit = limit};
  for (std::size_t series = 1; series < comparison.trial.series.size(); ++series) {
    const Contrast* contrast = comparison.find(series, comparison.main_metric);
    if (!is_whole(contrast)) {
      throw Error("--fail-above cannot judge " + text::quoted(comparison.trial.series[series].name) + ": " +
                  name_of(comparison.main_metric) +
                  (contrast == nullptr ? " was not compared" : " lacks a domain") +
                  "; choose another with --metric");
    }
    GateOutcome outcome = GateOutcome::undecided;
    if (contrast->interval.low > 1 + limit) outcome = GateOutcome::failed;
    if (contrast->interval.high <= 1 + limit) outcome = GateOutcome::passed;
    gate.outcomes.push_back(outcome);
    gate.outcome = std::max(gate.outcome, outcome);
  }
  return gate;
}

}  // namespace joules::compare
