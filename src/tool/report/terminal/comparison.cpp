// A comparison for people: for the terminal and as Markdown.
#include "report/study_table.hpp"
#include "report/terminal/terminal.hpp"
#include "text/encoding.hpp"
#include "text/number.hpp"
#include "text/strings.hpp"
#include "text/table.hpp"

namespace joules::report {
namespace {

using compare::Comparison;
using compare::Contrast;
using Row = std::vector<std::string>;

struct Passage {
  std::string headline;
  TextTable table;
  std::vector<std::string> sentences;
};

TextTable pair_table(const Comparison& comparison, const compare::Pair& pair, const DisplayUnits& units) {
  TextTable table{
      "lrrrlrrl",
      {"metric", "reference ± SD", "this ± SD", "ratio", "95 % interval", "p", "adjusted", "verdict"}};
  for (const Contrast& contrast : comparison.contrasts) {
    if (contrast.pair.series != pair.series) continue;
    const Unit unit =
        unit_for(contrast.metric, std::min(contrast.summary.mean, contrast.reference.mean), units);
    const auto spell = [&](const compare::Summary& summary) {
      return mean_and_spread(summary, unit, std::max(3, decimals_for(summary.mean / unit.size)));
    };
    table.blocks.push_back({{name_of(contrast.metric), spell(contrast.reference), spell(contrast.summary),
                             ratio_text(contrast.ratio), interval_text(contrast), p_text(contrast.p_value),
                             p_text(contrast.p_adjusted), verdict_text(contrast)}});
  }
  return table;
}

Passage pair_passage(const Comparison& comparison, const compare::Pair& pair, const DisplayUnits& units) {
  const std::vector<compare::Series>& all = comparison.trial.series;
  const Contrast* main = comparison.find(pair.series, comparison.main_metric);
  Passage passage{name_in_quotes(comparison, pair.series) + " against " +
                      name_in_quotes(comparison, pair.reference) + ": " +
                      std::to_string(all[pair.series].runs.size()) + " and " +
                      std::to_string(all[pair.reference].runs.size()) + " runs" +
                      (main != nullptr && main->pairs ? ", paired" : "") +
                      (comparison.per_work ? ", per unit of work" : ""),
                  pair_table(comparison, pair, units)};
  if (main != nullptr && std::min(main->summary.count, main->reference.count) > 1) {
    const Unit unit = unit_for(main->metric, std::min(main->summary.mean, main->reference.mean), units);
    passage.sentences.push_back("Median (quartiles) of " + std::string(name_of(main->metric)) + ": " +
                                quartiles_text(main->summary, unit) + " against " +
                                quartiles_text(main->reference, unit) + "; Cliff's δ is " +
                                text::fixed(main->cliffs_delta, 2) + ".");
  }
  passage.sentences.push_back(conclusion(comparison, pair));
  return passage;
}

Passage study_passage(const Comparison& comparison, const DisplayUnits& units) {
  std::vector<std::string> titles;
  for (const compare::Metric metric : comparison.table_metrics)
    titles.push_back(metric_title(comparison, metric));
  Passage passage{text::join(titles, "; ") + ": " + test_text(comparison), study_table(comparison, units)};
  for (const compare::Pair& pair : comparison.pairs()) {
    if (has_caveats(comparison, pair)) passage.sentences.push_back(conclusion(comparison, pair));
  }
  return passage;
}

std::vector<Passage> passages_of(const Comparison& comparison, const DisplayUnits& units) {
  if (!comparison.study.within.empty()) return {study_passage(comparison, units)};
  std::vector<Passage> passages;
  for (const compare::Pair& pair : comparison.pairs())
    passages.push_back(pair_passage(comparison, pair, units));
  return passages;
}

// Every mark that Markdown or HTML could act on is escaped, so that a name stays text.
std::string markdown_text(std::string_view plain) {
  const std::string line = text::printable(plain);
  std::string out;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const bool starts_link_or_emoji = line[at] == ':' && line[at + 1] != ' ';
    const bool is_bound_of_p = line.compare(at, 3, "<0.") == 0;
    if (starts_link_or_emoji || (!is_bound_of_p && text::contains("\\`*_[]<>|&~$#!@", {&line[at], 1})))
      out += '\\';
    out += line[at];
  }
  return out;
}

std::string markdown_row(Row cells) {
  for (std::string& cell : cells) cell = markdown_text(cell);
  return "| " + text::join(cells, " | ") + " |\n";
}

std::string markdown_table(const TextTable& table) {
  std::string out = markdown_row(table.header) + "|";
  for (const char alignment : table.alignments) out += alignment == 'r' ? "--:|" : "---|";
  out += "\n";
  for (const std::vector<Row>& block : table.blocks) {
    for (const Row& row : block) out += markdown_row(row);
  }
  return out;
}

}  // namespace

std::string comparison_text(const Comparison& comparison, const DisplayUnits& units) {
  std::vector<std::string> texts;
  for (const Passage& passage : passages_of(comparison, units)) {
    text::Table table(passage.table.alignments);
    table.add_row(passage.table.header);
    for (const std::vector<Row>& block : passage.table.blocks) {
      for (const Row& row : block) table.add_row(row);
    }
    texts.push_back(passage.headline + "\n" + (passage.table.blocks.empty() ? "" : table.render("  ")));
    for (const std::string& sentence : passage.sentences) texts.back() += sentence + "\n";
  }
  return text::join(texts, "\n");
}

std::string comparison_markdown(const Comparison& comparison, const DisplayUnits& units) {
  std::vector<std::string> blocks;
  for (const Passage& passage : passages_of(comparison, units)) {
    blocks.push_back("**" + markdown_text(passage.headline) + "**\n");
    blocks.push_back(markdown_table(passage.table));
    for (const std::string& sentence : passage.sentences) blocks.push_back(markdown_text(sentence) + "\n");
  }
  for (const std::string& line : gate_lines(comparison))
    blocks.push_back("**" + markdown_text(line) + "**\n");
  std::string warnings;
  for (const domain::Warning& warning : comparison.warnings)
    warnings += "- Warning: " + markdown_text(warning.text) + "\n";
  if (!warnings.empty()) blocks.push_back(warnings);
  return text::join(blocks, "\n");
}

}  // namespace joules::report
