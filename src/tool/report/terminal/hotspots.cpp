#include <algorithm>
#include <set>

#include "report/terminal/names.hpp"
#include "report/terminal/terminal.hpp"
#include "text/number.hpp"
#include "text/table.hpp"
#include "text/units.hpp"

namespace joules::report {

std::string hotspots_text(const Result& result, std::size_t columns) {
  constexpr std::size_t numbers_width = 48;
  const profile::Hotspots hotspots = profile::find_hotspots(*result.profile);
  if (hotspots.rows.empty()) return "";
  std::vector<std::string> names;
  names.reserve(hotspots.rows.size());
  for (const profile::Hotspot& row : hotspots.rows)
    names.push_back(result.profile->calls.label_of(row.function));
  names = fit_names(names, room_beside(columns, numbers_width));

  const int digits = digits_of(result.run);
  text::Table table("rrrrll");
  table.add_row({"total", "±", "share", "power", "", "function"});
  std::set<profile::Appetite> appetites;
  for (std::size_t index = 0; index < names.size(); ++index) {
    const profile::Hotspot& row = hotspots.rows[index];
    const bool is_judged = row.appetite != profile::Appetite::time_share && row.total.cpu_seconds > 0;
    if (is_judged) appetites.insert(row.appetite);
    table.add_row({text::joules(row.total.joules, digits),
                   margin_text(row.doubt.margin_joules, row.total.joules),
                   text::percent(row.total.joules / result.run.ledger.program),
                   power_text(row.total.joules / row.total.cpu_seconds, row.doubt.power, digits),
                   is_judged ? name_of(row.appetite) : "", names[index]});
  }
  std::string out =
      std::string(hotspots_title(hotspots.scope)) + ", each with what it calls\n" + table.render("  ");
  const auto is_dearer = [](const auto& a, const auto& b) { return a.total.joules > b.total.joules; };
  if (!std::is_sorted(hotspots.rows.begin(), hotspots.rows.end(), is_dearer))
    out += "They are ranked by the energy in their own code and in shared helpers, not by their totals.\n";
  for (const profile::Appetite appetite : appetites)
    out += std::string(name_of(appetite)) + ": " + meaning_of(appetite) + "\n";
  return out;
}

}  // namespace joules::report
