#include "compare/gate.hpp"

#include <set>

#include "text/strings.hpp"

namespace joules::compare {
namespace {

Ruling rule_on(const Comparison& comparison, const Pair& pair, double limit) {
  const std::vector<Series>& all = comparison.trial.series;
  if (comparison.trial.was_stopped_by_a_run || all[pair.series].failed_run_count() > 0 ||
      all[pair.reference].failed_run_count() > 0)
    return {pair, GateOutcome::failed, GateReason::failed_runs};
  if (pair.series == pair.reference) return {pair, GateOutcome::undecided, GateReason::no_partner};
  const Contrast* contrast = comparison.find(pair.series, comparison.main_metric);
  if (contrast == nullptr || contrast->lacks_a_domain) {
    const auto is_whole = [&](const Contrast& each) {
      return each.metric == comparison.main_metric && !each.lacks_a_domain;
    };
    if (!comparison.study.within.empty() &&
        std::any_of(comparison.contrasts.begin(), comparison.contrasts.end(), is_whole))
      return {pair, GateOutcome::undecided, GateReason::no_energy};
    throw Error("--fail-above cannot judge " + text::quoted(all[pair.series].name) + ": " +
                name_of(comparison.main_metric) +
                (contrast == nullptr ? " was not compared" : " lacks a domain") +
                "; choose another with --metric");
  }
  const GateOutcome outcome = outcome_of(contrast->interval, limit);
  if (outcome != GateOutcome::failed && total_outruns_share(comparison, pair.series) &&
      outcome_of(comparison.find(pair.series, Metric::total)->interval, limit) != GateOutcome::passed)
    return {pair, GateOutcome::undecided, GateReason::total_rises};
  if (outcome != GateOutcome::failed && comparison.fell_back_to_time)
    return {pair, GateOutcome::undecided, GateReason::no_energy};
  return {pair, outcome, GateReason::interval};
}

}  // namespace

Gate judge_gate(const Comparison& comparison, double limit) {
  Gate gate{.limit = limit};
  const std::vector<std::string>& variants = comparison.study.variants;
  std::set<std::string> contenders;
  for (const Pair& pair : comparison.pairs()) contenders.insert(variants[pair.series]);
  for (const Group& group : comparison.study.groups) {
    // Where the reference has no runs, a contender takes its place, and must not escape the gate by that.
    const bool has_reference = group.members.size() > 1 && !contenders.contains(variants[group.members[0]]);
    for (const std::size_t series : group.members) {
      if (series == group.members[0] && has_reference) continue;
      gate.rulings.push_back(rule_on(comparison, {series, group.members[0]}, limit));
      gate.outcome = std::max(gate.outcome, gate.rulings.back().outcome);
    }
  }
  return gate;
}

const Contrast* total_beside_share(const Comparison& comparison, std::size_t series) {
  const bool rests_on_share =
      comparison.main_metric == Metric::program && comparison.find(series, Metric::program) != nullptr;
  return rests_on_share ? comparison.find(series, Metric::total) : nullptr;
}

bool total_outruns_share(const Comparison& comparison, std::size_t series) {
  const Contrast* total = total_beside_share(comparison, series);
  if (total == nullptr || total->verdict == Verdict::same || !(total->interval.low > 1)) return false;
  // A share that fell to nothing has no interval.
  const Contrast& share = *comparison.find(series, Metric::program);
  return total->interval.low > std::fmax(share.interval.high, share.ratio);
}

}  // namespace joules::compare
