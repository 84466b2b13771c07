// The table of a paper, for the booktabs package.
#include "report/export/exports.hpp"
#include "report/study_table.hpp"
#include "text/encoding.hpp"
#include "text/strings.hpp"
#include "text/units.hpp"

namespace joules::report {
namespace {

// Whatever TeX would obey, or join into a ligature, is spelled out, so that a name stays text.
std::string latex_text(std::string_view plain) {
  constexpr std::pair<std::string_view, std::string_view> spellings[] = {{"\\", R"(\textbackslash{})"},
                                                                         {"~", R"(\textasciitilde{})"},
                                                                         {"^", R"(\textasciicircum{})"},
                                                                         {"<", R"(\textless{})"},
                                                                         {">", R"(\textgreater{})"},
                                                                         {"|", R"(\textbar{})"},
                                                                         {"`", R"(\textasciigrave{})"},
                                                                         {"\"", "''"},
                                                                         {" %", R"(\,\%)"},
                                                                         {"[", "{[}"},
                                                                         {"]", "{]}"},
                                                                         {"*", "{*}"},
                                                                         {"±", R"($\pm$)"},
                                                                         {"µ", R"($\mu$)"},
                                                                         {"δ", R"($\delta$)"},
                                                                         {"×", R"($\times$)"},
                                                                         {"·", R"($\cdot$)"},
                                                                         {"…", R"(\dots{})"},
                                                                         {"\uFFFD", "?"}};
  const std::string line = text::printable(plain);
  std::string out;
  for (std::string_view rest = line; !rest.empty();) {
    const auto* found = std::find_if(std::begin(spellings), std::end(spellings),
                                     [&](const auto& spelling) { return rest.starts_with(spelling.first); });
    if (found != std::end(spellings)) {
      out += found->second;
      rest.remove_prefix(found->first.size());
      continue;
    }
    if (text::contains("{}$&#_%", rest.substr(0, 1))) out += '\\';
    const bool is_minus = out.empty() && rest.starts_with('-') && rest.size() > 1 && text::is_digit(rest[1]);
    out += is_minus ? "$-$" : rest.starts_with("--") ? "-{}" : rest.substr(0, 1);
    rest.remove_prefix(1);
  }
  return out;
}

std::string latex_row(std::vector<std::string> cells) {
  for (std::string& cell : cells) cell = latex_text(cell);
  return "    " + text::join(cells, " & ") + " \\\\\n";
}

std::string latex_caption(const compare::Comparison& comparison) {
  std::string words = comparison.table_metrics.size() == 1
                          ? metric_title(comparison, comparison.main_metric) + ". "
                      : comparison.per_work ? "Per unit of work. "
                                            : "";
  words += "A ratio is of the means, against the reference above it. p is from " + test_text(comparison) +
           ". Variants count as the same within " + text::percent(comparison.margin) + ".";
  return latex_text(words);
}

}  // namespace

std::string comparison_latex(const compare::Comparison& comparison, const DisplayUnits& units) {
  std::string out = "% This needs \\usepackage{booktabs,adjustbox}.\n";
  for (const compare::Pair& pair : comparison.pairs()) {
    if (has_caveats(comparison, pair)) out += "% " + conclusion(comparison, pair) + "\n";
  }
  for (const domain::Warning& warning : comparison.warnings)
    out += "% Warning: " + text::printable(warning.text) + "\n";
  const TextTable table = study_table(comparison, units);
  out += "\\begin{table*}\n  \\centering\n  \\caption{" + latex_caption(comparison) +
         "}\n  \\label{tab:joules}\n  \\begin{adjustbox}{max width=\\textwidth}\n  \\begin{tabular}{" +
         table.alignments + "}\n    \\toprule\n" + latex_row(table.header);
  for (const auto& block : table.blocks) {
    out += "    \\midrule\n";
    for (const std::vector<std::string>& row : block) out += latex_row(row);
  }
  return out + "    \\bottomrule\n  \\end{tabular}\n  \\end{adjustbox}\n\\end{table*}\n";
}

}  // namespace joules::report
