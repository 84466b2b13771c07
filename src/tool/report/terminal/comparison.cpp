// A comparison for people: for the terminal and as Markdown.
#include "report/terminal/terminal.hpp"
#include "text/encoding.hpp"
#include "text/number.hpp"
#include "text/strings.hpp"
#include "text/table.hpp"
#include "text/units.hpp"

namespace joules::report {
namespace {

using compare::Comparison;
using compare::Contrast;
using compare::Metric;
using compare::Verdict;
using Row = std::vector<std::string>;

std::string name_in_quotes(const Comparison& comparison, std::size_t series) {
  return "'" + text::shorten(text::printable(comparison.trial.series[series].name), 200) + "'";
}

// The unit in which the smaller mean has a digit before the point.
Unit unit_for(const Contrast& contrast, const DisplayUnits& units) {
  const bool is_time = contrast.metric == Metric::seconds;
  if (const Unit& chosen = is_time ? units.time : units.energy; !chosen.symbol.empty()) return chosen;
  const double mean = std::min(contrast.summary.mean, contrast.reference.mean);
  Unit unit{is_time ? "s" : "J", 1};
  for (const char* prefix : {"m", "µ", "n"}) {
    if (mean > 0 && mean < unit.size) unit = {prefix + std::string(is_time ? "s" : "J"), unit.size / 1000};
  }
  return unit;
}

std::string mean_and_spread(const compare::Summary& summary, const Unit& unit) {
  const double mean = summary.mean / unit.size;
  const int decimals =
      mean > 0 && mean < 1 ? std::min(15, 3 - static_cast<int>(std::floor(std::log10(mean)))) : 3;
  const std::string spread =
      summary.count < 2 ? "" : " ± " + text::fixed(summary.standard_deviation / unit.size, decimals);
  return text::fixed(mean, decimals) + spread + " " + unit.symbol;
}

std::string ratio_text(double ratio) { return text::significant(ratio, ratio < 1 ? 3 : 4); }

std::string bounds_text(const Contrast& contrast, std::string (*spell)(double)) {
  if (std::isnan(contrast.interval.low)) return "N/A";
  return spell(contrast.interval.low) + " to " + spell(contrast.interval.high);
}

std::string p_text(double p) { return p < 1e-5 ? "<0.00001" : text::significant(p, 3); }

std::vector<Row> rows_of(const Comparison& comparison, std::size_t series, const DisplayUnits& units) {
  std::vector<Row> rows = {
      {"metric", "reference ± SD", "this ± SD", "ratio", "95 % interval", "p", "adjusted", "verdict"}};
  for (const Contrast& contrast : comparison.contrasts) {
    if (contrast.series != series) continue;
    const Unit unit = unit_for(contrast, units);
    const std::string quality = to_string(contrast.quality);
    rows.push_back({name_of(contrast.metric), mean_and_spread(contrast.reference, unit),
                    mean_and_spread(contrast.summary, unit), ratio_text(contrast.ratio),
                    bounds_text(contrast, ratio_text), p_text(contrast.p_value), p_text(contrast.p_adjusted),
                    name_of(contrast.verdict) + (quality == "measured" ? "" : ", " + quality)});
  }
  return rows;
}

std::string headline(const Comparison& comparison, std::size_t series) {
  const std::vector<compare::Series>& all = comparison.trial.series;
  const Contrast* any = comparison.find(series, comparison.main_metric);
  return name_in_quotes(comparison, series) + " against " + name_in_quotes(comparison, 0) + ": " +
         std::to_string(all[series].runs.size()) + " and " + std::to_string(all[0].runs.size()) + " runs" +
         (any != nullptr && any->pairs ? ", paired" : "") + (comparison.per_work ? ", per unit of work" : "");
}

std::string change_text(double ratio) { return (ratio >= 1 ? "+" : "") + text::percent(ratio - 1); }

std::string evidence_text(const Contrast& contrast, std::string (*bound_text)(double)) {
  const std::string quality =
      contrast.quality == Quality::measured ? "" : to_string(contrast.quality) + std::string("; ");
  return " (" + quality + "95 % interval " + bounds_text(contrast, bound_text) + ")";
}

std::string conclusion(const Comparison& comparison, std::size_t series) {
  constexpr std::array subjects = {"energy in total", "energy of its own", "package energy",
                                   "DRAM energy",     "GPU energy",        "time"};
  const std::string name = name_in_quotes(comparison, series);
  const Contrast* contrast = comparison.find(series, comparison.main_metric);
  if (contrast == nullptr) return name + " could not be compared in " + name_of(comparison.main_metric) + ".";
  const std::string subject = subjects[static_cast<std::size_t>(contrast->metric)] +
                              std::string(comparison.per_work ? " per unit of work" : "");
  const bool is_far = contrast->ratio >= 2 || contrast->ratio <= 0.1;
  const std::string evidence = evidence_text(*contrast, is_far ? ratio_text : change_text) + ".";
  if (contrast->verdict == Verdict::inconclusive)
    return "These runs cannot tell whether " + name + " uses less " + subject + evidence + " Make more runs.";
  if (contrast->verdict == Verdict::same)
    return name + " uses the same " + subject + ", within " + text::percent(comparison.margin) + evidence;
  if (is_far) return name + " uses " + ratio_text(contrast->ratio) + " times as much " + subject + evidence;
  return name + " uses " + text::percent(std::abs(contrast->ratio - 1)) + " " + name_of(contrast->verdict) +
         " " + subject + evidence;
}

// Every mark that Markdown or HTML could act on is escaped, so that a name stays text.
std::string markdown_text(std::string_view plain) {
  const std::string line = text::printable(plain);
  std::string out;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const bool starts_link_or_emoji = line[at] == ':' && line[at + 1] != ' ';
    if (starts_link_or_emoji || text::contains("\\`*_[]<>|&~$#!@", {&line[at], 1})) out += '\\';
    out += line[at];
  }
  return out;
}

}  // namespace

std::string comparison_text(const Comparison& comparison, const DisplayUnits& units) {
  std::vector<std::string> blocks;
  for (std::size_t series = 1; series < comparison.trial.series.size(); ++series) {
    text::Table table("lrrrlrrl");
    const std::vector<Row> rows = rows_of(comparison, series, units);
    for (const Row& row : rows) table.add_row(row);
    blocks.push_back(headline(comparison, series) + "\n" + (rows.size() > 1 ? table.render("  ") : "") +
                     conclusion(comparison, series) + "\n");
  }
  return text::join(blocks, "\n");
}

std::string comparison_markdown(const Comparison& comparison, const DisplayUnits& units) {
  std::vector<std::string> blocks;
  for (std::size_t series = 1; series < comparison.trial.series.size(); ++series) {
    std::string table;
    for (const Row& row : rows_of(comparison, series, units)) {
      const bool is_header = table.empty();
      table += "| " + text::join(row, " | ") + " |\n";
      if (is_header) table += "|---|--:|--:|--:|---|--:|--:|---|\n";
    }
    blocks.push_back("**" + markdown_text(headline(comparison, series)) + "**\n");
    blocks.push_back(table);
    blocks.push_back(markdown_text(conclusion(comparison, series)) + "\n");
  }
  for (const std::string& line : gate_lines(comparison))
    blocks.push_back("**" + markdown_text(line) + "**\n");
  std::string warnings;
  for (const domain::Warning& warning : comparison.warnings)
    warnings += "- Warning: " + markdown_text(warning.text) + "\n";
  if (!warnings.empty()) blocks.push_back(warnings);
  return text::join(blocks, "\n");
}

std::vector<std::string> gate_lines(const Comparison& comparison) {
  constexpr std::array labels = {"gate passed: ", "GATE UNDECIDED, TOO NOISY TO TELL: ", "GATE FAILED: "};
  std::vector<std::string> lines;
  if (!comparison.gate) return lines;
  for (const compare::GateOutcome outcome : comparison.gate->outcomes) {
    const Contrast& contrast = *comparison.find(lines.size() + 1, comparison.main_metric);
    lines.push_back(labels[static_cast<std::size_t>(outcome)] + name_in_quotes(comparison, contrast.series) +
                    " changes " + name_of(contrast.metric) + " by " + change_text(contrast.ratio) +
                    evidence_text(contrast, change_text) + ", and the limit is " +
                    change_text(1 + comparison.gate->limit) +
                    (outcome == compare::GateOutcome::undecided ? "; make more or longer runs" : ""));
  }
  return lines;
}

}  // namespace joules::report
