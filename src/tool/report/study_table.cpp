#include "report/study_table.hpp"

#include "text/encoding.hpp"
#include "text/number.hpp"
#include "text/strings.hpp"

namespace joules::report {
namespace {

using Cells = std::vector<std::string>;

constexpr std::size_t longest_cell = 80;

std::string cell_text(const std::string& name) { return text::shorten(text::printable(name), longest_cell); }

// `start` is the cells that all its rows begin with. It is empty if nothing was compared.
std::vector<Cells> block_of(const compare::Comparison& comparison, const compare::Group& group,
                            compare::Metric metric, const Cells& start, const DisplayUnits& units) {
  std::vector<const compare::Contrast*> contrasts;
  double least_mean = INFINITY;
  for (const std::size_t series : group.members) {
    const compare::Contrast* contrast = comparison.find(series, metric);
    if (contrast == nullptr) continue;
    contrasts.push_back(contrast);
    least_mean = std::min({least_mean, contrast->summary.mean, contrast->reference.mean});
  }
  if (contrasts.empty()) return {};
  const Unit unit = unit_for(metric, least_mean, units);
  std::vector<Cells> rows;
  const auto add_row = [&](std::size_t series, const compare::Summary& summary, Cells end) {
    if (const std::size_t failed = comparison.trial.series[series].failed_run_count())
      end.back() += ", " + std::to_string(failed) + " failed";
    Cells& row = rows.emplace_back(start);
    row.insert(row.end(),
               {cell_text(comparison.study.variants[series]), std::to_string(summary.count),
                mean_and_spread(summary, unit, decimals_for(summary, unit)), quartiles_text(summary, unit)});
    row.insert(row.end(), end.begin(), end.end());
  };
  add_row(group.members[0], contrasts[0]->reference, {"", "", "", "", "reference"});
  for (const compare::Contrast* contrast : contrasts) {
    add_row(contrast->pair.series, contrast->summary,
            {ratio_text(contrast->ratio), interval_text(*contrast), text::fixed(contrast->cliffs_delta, 2),
             p_text(contrast->p_adjusted), verdict_text(*contrast)});
  }
  return rows;
}

}  // namespace

TextTable study_table(const compare::Comparison& comparison, const DisplayUnits& units) {
  const bool names_metrics = comparison.table_metrics.size() > 1;
  TextTable table;
  for (const std::string& name : comparison.study.within) table.header.push_back(cell_text(name));
  if (names_metrics) table.header.emplace_back("metric");
  table.alignments = std::string(table.header.size(), 'l') + "lrrrrlrrl";
  table.header.insert(table.header.end(), {"variant", "runs", "mean ± SD", "median (quartiles)", "ratio",
                                           "95 % interval", "Cliff's δ", "adjusted p", "verdict"});
  for (const compare::Group& group : comparison.study.groups) {
    for (const compare::Metric metric : comparison.table_metrics) {
      Cells start;
      for (const std::string& level : group.levels) start.push_back(cell_text(level));
      if (names_metrics) start.emplace_back(name_of(metric));
      std::vector<Cells> block = block_of(comparison, group, metric, start, units);
      if (!block.empty()) table.blocks.push_back(std::move(block));
    }
  }
  return table;
}

std::string test_text(const compare::Comparison& comparison) {
  const std::vector<compare::Contrast>& contrasts = comparison.contrasts;
  const std::size_t count = std::count_if(contrasts.begin(), contrasts.end(), [&](const auto& contrast) {
    return contains(comparison.table_metrics, contrast.metric) && !std::isnan(contrast.p_value);
  });
  const bool is_paired = !contrasts.empty() && contrasts[0].pairs;
  return text::counted(count, is_paired ? "Wilcoxon signed-rank test" : "Mann-Whitney test") +
         ", adjusted by Holm's method";
}

}  // namespace joules::report
