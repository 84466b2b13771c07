#include "report/comparison_words.hpp"

#include "compare/gate.hpp"
#include "text/encoding.hpp"
#include "text/number.hpp"
#include "text/strings.hpp"
#include "text/units.hpp"

namespace joules::report {
namespace {

using compare::Comparison;
using compare::Contrast;
using compare::GateOutcome;
using compare::GateReason;
using compare::Metric;
using compare::Verdict;

constexpr const char* moved_work_advice =
    "it may take longer, or another process or a GPU may now do the work; count a server with --pid, or use "
    "--metric total";

std::string change_text(double ratio) {
  return std::isnan(ratio) ? "N/A" : (ratio >= 1 ? "+" : "") + text::percent(ratio - 1);
}

std::string bounds_text(const Contrast& contrast, std::string (*spell)(double)) {
  if (std::isnan(contrast.interval.low)) return "N/A";
  return spell(contrast.interval.low) + " to " + spell(contrast.interval.high);
}

std::string evidence_text(const Contrast& contrast, std::string (*bound_text)(double)) {
  const std::string quality =
      contrast.quality == Quality::measured ? "" : to_string(contrast.quality) + std::string("; ");
  return " (" + quality + "95 % interval " + bounds_text(contrast, bound_text) + ")";
}

bool is_far(const Contrast& contrast) { return contrast.ratio >= 2 || contrast.ratio <= 0.1; }

std::string per_work_text(const Comparison& comparison, Metric metric) {
  return comparison.per_work && metric != Metric::watts ? " per unit of work" : "";
}

// Such as "25.3 % less energy of its own (95 % interval ...)". An inconclusive one has no amount.
std::string finding(const Comparison& comparison, const Contrast& contrast, Verdict verdict) {
  const std::string subject = traits_of(contrast.metric).subject + per_work_text(comparison, contrast.metric);
  const std::string evidence = evidence_text(contrast, is_far(contrast) ? ratio_text : change_text);
  if (verdict == Verdict::inconclusive) return (contrast.ratio > 1 ? "more " : "less ") + subject + evidence;
  if (verdict == Verdict::same)
    return "the same " + subject + ", within " + text::percent(comparison.margin) + evidence;
  if (is_far(contrast)) return ratio_text(contrast.ratio) + " times as much " + subject + evidence;
  return text::percent(std::abs(contrast.ratio - 1)) + " " + name_of(verdict) + " " + subject + evidence;
}

// Empty if no run of the pair failed.
std::string failures_text(const Comparison& comparison, const compare::Pair& pair) {
  for (const std::size_t series : {pair.series, pair.reference}) {
    const std::size_t failed = comparison.trial.series[series].failed_run_count();
    if (failed > 0)
      return text::counted(failed, "run") + " of " + name_in_quotes(comparison, series) + " failed";
  }
  return comparison.trial.was_stopped_by_a_run ? "a run failed and stopped the comparison" : "";
}

// The total, if it decides what the program's share cannot.
const Contrast* deciding_total(const Comparison& comparison, const Contrast& share) {
  const Contrast* total = compare::total_beside_share(comparison, share.pair.series);
  const bool decides = total != nullptr && total->verdict_alone != Verdict::inconclusive;
  return decides && share.verdict == Verdict::inconclusive ? total : nullptr;
}

// The gate holds the interval against its limit. A verdict holds it against the margin, and also needs p.
std::string reconciliation(const Comparison& comparison, const Contrast& contrast) {
  const compare::Ruling* ruling = comparison.ruling_on(contrast.pair.series);
  if (ruling == nullptr || ruling->reason != GateReason::interval) return "";
  const std::string limit = "the gate's limit of " + change_text(1 + comparison.gate->limit);
  if (ruling->outcome == GateOutcome::undecided)
    return contrast.verdict == Verdict::inconclusive ? "" : " The interval lies across " + limit + ".";
  if (ruling->outcome == GateOutcome::failed)
    return contrast.verdict == Verdict::more ? "" : " Even so, the whole interval lies above " + limit + ".";
  const bool may_be_more = contrast.verdict == Verdict::more || contrast.verdict == Verdict::inconclusive;
  return may_be_more ? " The whole interval lies below " + limit + "." : "";
}

// A verdict needs both the interval and p.
std::string missing_evidence(const Contrast& contrast) {
  if (contrast.interval.low > 1 || contrast.interval.high < 1)
    return " The rank test's adjusted p is " + p_text(contrast.p_adjusted) +
           ", and a verdict needs it below " + text::exact(compare::significance) + ".";
  return contrast.p_adjusted < compare::significance
             ? " The rank test finds a difference, but the runs vary too much to show one in the means."
             : "";
}

std::string gate_label(const compare::Ruling& ruling) {
  if (ruling.outcome == GateOutcome::passed) return "gate passed: ";
  if (ruling.outcome == GateOutcome::failed) return "GATE FAILED: ";
  return ruling.reason == GateReason::interval ? "GATE UNDECIDED, TOO NOISY TO TELL: " : "GATE UNDECIDED: ";
}

std::string gate_grounds(const Comparison& comparison, const compare::Ruling& ruling) {
  const std::size_t series = ruling.pair.series;
  if (ruling.reason == GateReason::failed_runs)
    return failures_text(comparison, ruling.pair) + ", and a run that gives up early seems to save energy";
  if (ruling.reason == GateReason::no_partner)
    return name_in_quotes(comparison, series) + " has no reference to be compared with";
  if (ruling.reason == GateReason::no_energy) {
    return name_in_quotes(comparison, series) + " could not be compared in " +
           (comparison.fell_back_to_time ? "energy; to gate on time, add --metric seconds"
                                         : name_of(comparison.main_metric));
  }
  const auto change = [](const Contrast& contrast) {
    return name_of(contrast.metric) + (" by " + change_text(contrast.ratio)) +
           evidence_text(contrast, change_text);
  };
  const Contrast* total = compare::total_beside_share(comparison, series);
  const double limit = comparison.gate->limit;
  const std::string grounds = name_in_quotes(comparison, series) + " changes " +
                              change(*comparison.find(series, comparison.main_metric));
  const std::string against = ", and the limit is " + change_text(1 + limit);
  if (ruling.reason == GateReason::total_rises)
    return grounds + ", but " + change(*total) + against + "; " + moved_work_advice;
  if (ruling.outcome != GateOutcome::undecided) return grounds + against;
  if (total == nullptr || outcome_of(total->interval, limit) == GateOutcome::undecided)
    return grounds + against + "; make more or longer runs";
  return grounds + against +
         "; the program's share of the energy is too uncertain, but with --metric total the gate would "
         "have " +
         name_of(outcome_of(total->interval, limit)) + ", as it changes " + change(*total);
}

}  // namespace

Unit unit_for(Metric metric, double least_mean, const DisplayUnits& units) {
  const std::string symbol = traits_of(metric).unit;
  if (symbol == "s" && !units.time.symbol.empty()) return units.time;
  if (symbol == "J" && !units.energy.symbol.empty()) return units.energy;
  Unit unit{symbol, 1};
  for (const char* prefix : {"m", "µ", "n"}) {
    if (least_mean > 0 && least_mean < unit.size) unit = {prefix + symbol, unit.size / 1000};
  }
  return unit;
}

int decimals_for(double value) {
  const double size = std::abs(value);
  return size > 0 && std::isfinite(size)
             ? std::clamp(3 - static_cast<int>(std::floor(std::log10(size))), 0, 15)
             : 3;
}

int decimals_for(const compare::Summary& summary, const Unit& unit) {
  const int least = decimals_for(summary.mean / unit.size);
  const double spread = summary.standard_deviation / unit.size;
  return spread > 0 ? std::clamp(decimals_for(spread) - 3, least, least + 2) : least;
}

std::string quartiles_text(const compare::Summary& summary, const Unit& unit) {
  const auto spell = [&](double value) {
    return text::fixed(value / unit.size, decimals_for(summary, unit));
  };
  return spell(summary.median) + " (" + spell(summary.lower_quartile) + " to " +
         spell(summary.upper_quartile) + ") " + unit.symbol;
}

std::string mean_and_spread(const compare::Summary& summary, const Unit& unit, int decimals) {
  const std::string spread =
      summary.count < 2 ? "" : " ± " + text::fixed(summary.standard_deviation / unit.size, decimals);
  return text::fixed(summary.mean / unit.size, decimals) + spread + " " + unit.symbol;
}

std::string ratio_text(double ratio) { return text::significant(ratio, ratio < 1 ? 3 : 4); }

std::string interval_text(const Contrast& contrast) { return bounds_text(contrast, ratio_text); }

std::string p_text(double p) { return p < 1e-5 ? "<0.00001" : text::significant(p, 3); }

std::string verdict_text(const Contrast& contrast) {
  return name_of(contrast.verdict) +
         (contrast.quality == Quality::measured ? "" : ", " + std::string(to_string(contrast.quality)));
}

std::string metric_title(const Comparison& comparison, Metric metric) {
  const std::string per_work = per_work_text(comparison, metric);
  return traits_of(metric).title + (per_work.empty() ? "" : "," + per_work);
}

std::string name_in_quotes(const Comparison& comparison, std::size_t series) {
  return "'" + text::shorten(text::printable(comparison.trial.series[series].name), 200) + "'";
}

std::string conclusion(const Comparison& comparison, const compare::Pair& pair) {
  const std::string name = name_in_quotes(comparison, pair.series);
  const std::string failures = failures_text(comparison, pair);
  const std::string doubt = failures.empty() ? "" : " But " + failures + ", so do not rely on this.";
  const Contrast* contrast = comparison.find(pair.series, comparison.main_metric);
  if (contrast == nullptr)
    return name + " could not be compared in " + name_of(comparison.main_metric) + "." + doubt;
  const bool is_open = contrast->verdict == Verdict::inconclusive;
  std::string sentence = (is_open ? "These runs cannot tell whether " : "") + name + " uses " +
                         finding(comparison, *contrast, contrast->verdict);
  const bool has_moved = compare::total_outruns_share(comparison, pair.series);
  const Contrast* total = deciding_total(comparison, *contrast);
  if (has_moved) {
    sentence += ", but with it the machine uses " +
                finding(comparison, *comparison.find(pair.series, Metric::total), Verdict::more) + ": " +
                moved_work_advice;
  } else if (total != nullptr) {
    sentence +=
        ": its share of the machine's energy is too uncertain, but the total decides. The machine uses " +
        finding(comparison, *total, total->verdict_alone);
  }
  const std::string gate = reconciliation(comparison, *contrast);
  const bool needs_runs = is_open && !has_moved && total == nullptr && gate.empty();
  return sentence + "." + (needs_runs ? missing_evidence(*contrast) + " Make more runs." : "") + gate + doubt;
}

bool has_caveats(const Comparison& comparison, const compare::Pair& pair) {
  const Contrast* contrast = comparison.find(pair.series, comparison.main_metric);
  return contrast == nullptr || !failures_text(comparison, pair).empty() ||
         compare::total_outruns_share(comparison, pair.series) ||
         deciding_total(comparison, *contrast) != nullptr || !reconciliation(comparison, *contrast).empty();
}

std::vector<std::string> gate_lines(const Comparison& comparison) {
  std::vector<std::string> lines;
  if (!comparison.gate) return lines;
  // The worst come last, so that a log's last line is the outcome.
  for (const GateOutcome outcome : {GateOutcome::passed, GateOutcome::undecided, GateOutcome::failed}) {
    for (const compare::Ruling& ruling : comparison.gate->rulings) {
      if (ruling.outcome == outcome) lines.push_back(gate_label(ruling) + gate_grounds(comparison, ruling));
    }
  }
  return lines;
}

}  // namespace joules::report
