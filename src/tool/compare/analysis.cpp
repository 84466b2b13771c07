#include "compare/analysis.hpp"

#include <algorithm>

#include "compare/cautions.hpp"
#include "compare/metric_sample.hpp"
#include "compare/rank_statistics.hpp"
#include "compare/ratio_interval.hpp"
#include "text/strings.hpp"

namespace joules::compare {
namespace {

struct Samples {
  Pair pair;
  Metric metric;
  MetricSample own;
  MetricSample reference;
};

void check_pairs(const Comparison& comparison) {
  for (const Pair& pair : comparison.pairs()) {
    const Series& series = comparison.trial.series[pair.series];
    const Series& reference = comparison.trial.series[pair.reference];
    if (series.runs.size() == reference.runs.size()) continue;
    throw Error("--paired needs as many runs on each side, but " + text::quoted(reference.name) + " has " +
                std::to_string(reference.runs.size()) + " and " + text::quoted(series.name) + " has " +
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

// Power and the energy-delay product follow from the others, so they enlarge Holm's family only on request.
bool is_usual(Metric metric, const std::vector<Series>& all) {
  if (metric != Metric::external) return metric != Metric::watts && metric != Metric::edp;
  return std::any_of(all.begin(), all.end(), has_external_beside_total);
}

Metrics choose_metrics(const std::vector<Series>& all, const AnalysisOptions& options) {
  Metrics metrics;
  for (const MetricTraits& traits : all_metrics) {
    const Metric metric = traits.metric;
    if (metric == options.metric || contains(options.more_metrics, metric) ||
        (options.recorded_metrics.empty() ? is_usual(metric, all)
                                          : contains(options.recorded_metrics, metric)))
      metrics.push_back(metric);
  }
  return metrics;
}

std::vector<Samples> comparable_samples(Comparison& comparison) {
  const std::vector<Series>& all = comparison.trial.series;
  std::vector<Samples> comparable;
  for (const Pair& pair : comparison.pairs()) {
    for (const Metric metric : comparison.metrics) {
      Samples samples{pair, metric, sample_metric(all[pair.series], metric, comparison.per_work),
                      sample_metric(all[pair.reference], metric, comparison.per_work)};
      if (samples.own.valid_values().empty() || samples.reference.valid_values().empty()) continue;
      if (samples.own.domains == samples.reference.domains) {
        comparable.push_back(std::move(samples));
        continue;
      }
      comparison.warnings.push_back(
          {"unlike_domains:" + std::string(name_of(metric)),
           std::string(name_of(metric)) + " is not compared: it covers " + list_domains(samples.reference) +
               " in " + text::quoted(all[pair.reference].name) + ", but " + list_domains(samples.own) +
               " in " + text::quoted(all[pair.series].name)});
    }
  }
  return comparable;
}

// In a study, a cell without energy costs only its own comparison.
Metric default_metric(const Comparison& comparison, const std::vector<Samples>& comparable) {
  std::set<std::size_t> with_energy;
  for (const Samples& samples : comparable) {
    if (samples.metric == Metric::total || samples.metric == Metric::package)
      with_energy.insert(samples.pair.series);
  }
  const std::size_t needed = comparison.study.within.empty() ? comparison.pairs().size() : with_energy.size();
  for (const Metric metric : {Metric::program, Metric::total, Metric::package}) {
    const std::size_t whole = std::count_if(comparable.begin(), comparable.end(), [&](const Samples& each) {
      return each.metric == metric && !each.own.lacks_a_domain && !each.reference.lacks_a_domain;
    });
    if (whole > 0 && whole == needed) return metric;
  }
  return Metric::seconds;
}

void note_if_time_stands_in(Comparison& comparison) {
  const std::vector<Series>& all = comparison.trial.series;
  comparison.fell_back_to_time =
      comparison.main_metric == Metric::seconds &&
      std::any_of(all.begin(), all.end(), [](const Series& series) {
        return !series.runs.empty() && !series.runs[0].measurement.domains().empty();
      });
  if (!comparison.fell_back_to_time) return;
  comparison.warnings.push_back({"time_stands_in",
                                 "the sides have no complete energy values for the same hardware, so the "
                                 "conclusion rests on their time, not their energy"});
}

// A study makes many comparisons. With every metric in the family, ten runs of each could decide none.
Metrics choose_table_metrics(const Comparison& comparison, const Metrics& more) {
  if (comparison.study.within.empty()) return comparison.metrics;
  Metrics metrics = {comparison.main_metric};
  for (const Metric metric : more) {
    if (!contains(metrics, metric)) metrics.push_back(metric);
  }
  return metrics;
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

// An error in the idle power shifts all runs alike, so their scatter does not show it.
void allow_for_the_baseline(const Samples& samples, Contrast& contrast) {
  const double own = samples.own.baseline_margin / contrast.summary.mean;
  const double reference = samples.reference.baseline_margin / contrast.reference.mean;
  const double shift = samples.own.baseline_watts == samples.reference.baseline_watts
                           ? own - reference
                           : std::hypot(own, reference);
  if (!(std::abs(shift) > 0)) return;
  RatioInterval& interval = contrast.interval;
  interval = {contrast.ratio / std::exp(std::hypot(std::log(contrast.ratio / interval.low), shift)),
              contrast.ratio * std::exp(std::hypot(std::log(interval.high / contrast.ratio), shift))};
}

Contrast contrast_of(const Samples& samples, bool paired) {
  const std::vector<double> own = samples.own.valid_values();
  const std::vector<double> reference = samples.reference.valid_values();
  Contrast contrast{.pair = samples.pair,
                    .metric = samples.metric,
                    .quality = std::max(samples.own.quality, samples.reference.quality),
                    .lacks_a_domain = samples.own.lacks_a_domain || samples.reference.lacks_a_domain,
                    .summary = summarise(own),
                    .reference = summarise(reference)};
  if (contrast.reference.mean > 0) contrast.ratio = contrast.summary.mean / contrast.reference.mean;
  contrast.cliffs_delta = cliffs_delta(own, reference);
  if (paired) {
    test_pairs(samples, contrast);
  } else {
    const RankTest test = rank_sum_test(own, reference);
    contrast.statistic = test.statistic;
    contrast.p_value = test.p_value;
    contrast.interval = independent_ratio_interval(own, reference);
  }
  allow_for_the_baseline(samples, contrast);
  return contrast;
}

Verdict verdict_of(const Contrast& contrast, double margin) {
  // Two one-sided tests, each at 2.5 %.
  if (contrast.interval.low >= 1 - margin && contrast.interval.high <= 1 + margin) return Verdict::same;
  if (contrast.p_adjusted < significance && contrast.interval.high < 1) return Verdict::less;
  if (contrast.p_adjusted < significance && contrast.interval.low > 1) return Verdict::more;
  return Verdict::inconclusive;
}

void judge_family(Comparison& comparison, const Metrics& family) {
  std::vector<double> p_values;
  p_values.reserve(comparison.contrasts.size());
  for (const Contrast& contrast : comparison.contrasts)
    p_values.push_back(contains(family, contrast.metric) ? contrast.p_value : NAN);
  const std::vector<double> adjusted = holm_adjust(p_values);
  for (std::size_t index = 0; index < adjusted.size(); ++index) {
    Contrast& contrast = comparison.contrasts[index];
    if (!contains(family, contrast.metric)) continue;
    contrast.p_adjusted = adjusted[index];
    contrast.verdict = contrast.verdict_alone = verdict_of(contrast, comparison.margin);
  }
}

// A metric outside the table shows a difference only for a pair in which the table does. It thus gives
// identical commands no further chance of a false verdict.
void give_verdicts(Comparison& comparison) {
  judge_family(comparison, comparison.table_metrics);
  std::vector<double> least_in_table(comparison.trial.series.size(), 1);
  for (const Contrast& contrast : comparison.contrasts)
    least_in_table[contrast.pair.series] =
        std::fmin(least_in_table[contrast.pair.series], contrast.p_adjusted);
  for (const Metric metric : comparison.metrics) {
    if (!contains(comparison.table_metrics, metric)) judge_family(comparison, {metric});
  }
  for (Contrast& contrast : comparison.contrasts) {
    contrast.p_adjusted = std::max(contrast.p_adjusted, least_in_table[contrast.pair.series]);
    contrast.verdict = verdict_of(contrast, comparison.margin);
  }
}

void warn_of_too_few_runs(Comparison& comparison, std::size_t test_count, bool must_pair) {
  const auto tests = static_cast<double>(test_count);
  const bool is_hopeless =
      std::any_of(comparison.contrasts.begin(), comparison.contrasts.end(), [&](const Contrast& contrast) {
        const double least_p = contrast.pairs
                                   ? least_signed_rank_p(*contrast.pairs)
                                   : least_rank_sum_p(contrast.summary.count, contrast.reference.count);
        return contains(comparison.table_metrics, contrast.metric) &&
               contrast.verdict == Verdict::inconclusive && least_p * tests >= significance;
      });
  if (!is_hopeless) return;
  std::size_t needed = 2;
  while ((must_pair ? least_signed_rank_p(needed) : least_rank_sum_p(needed, needed)) * tests >= significance)
    ++needed;
  comparison.warnings.push_back(
      {"too_few_runs",
       "too few runs for the significance test to show a difference, however large; make at least " +
           std::to_string(needed) + " valid runs of each"});
}

}  // namespace

std::size_t rounds_for_study(std::size_t test_count) {
  constexpr double most_least_p = 0.01;
  std::size_t rounds = 10;
  while (least_signed_rank_p(rounds) * static_cast<double>(test_count) > most_least_p) rounds += 2;
  return rounds;
}

Comparison analyse(Trial trial, const AnalysisOptions& options) {
  Comparison comparison{.trial = std::move(trial), .margin = options.margin};
  const std::vector<Series>& all = comparison.trial.series;
  comparison.study = plan_study(all, options.within);
  if (options.paired && !comparison.trial.interleaved) check_pairs(comparison);
  comparison.warnings = comparison.trial.warnings;
  append(comparison.warnings, find_design_flaws(all, comparison.study));
  decide_per_work(comparison);
  for (const Series& series : all) append(comparison.warnings, describe_gaps(series, comparison.per_work));

  comparison.metrics = choose_metrics(all, options);
  const std::vector<Samples> comparable = comparable_samples(comparison);
  comparison.main_metric = options.metric.value_or(default_metric(comparison, comparable));
  if (!options.metric) note_if_time_stands_in(comparison);
  comparison.table_metrics = choose_table_metrics(comparison, options.more_metrics);
  const std::size_t test_count =
      std::count_if(comparable.begin(), comparable.end(),
                    [&](const Samples& each) { return contains(comparison.table_metrics, each.metric); });
  const bool paired =
      options.paired || (comparison.trial.interleaved && rounds_suffice_for_pairs(all, test_count));
  for (const Samples& samples : comparable) comparison.contrasts.push_back(contrast_of(samples, paired));
  give_verdicts(comparison);
  warn_of_too_few_runs(comparison, test_count, options.paired);
  append(comparison.warnings, find_cautions(comparison));
  return comparison;
}

}  // namespace joules::compare
