#include <algorithm>

#include "report/caption.hpp"
#include "report/change_look.hpp"
#include "report/terminal/names.hpp"
#include "report/terminal/terminal.hpp"
#include "text/strings.hpp"
#include "text/table.hpp"
#include "text/units.hpp"

namespace joules::report {
namespace {

using profile::Difference;
using profile::FunctionChange;
using profile::Scope;

constexpr std::size_t change_numbers_width = 68;

std::string signed_joules(double joules) { return (joules > 0 ? "+" : "") + text::joules(joules); }

// Energy is divided by `work`.
std::string table_of(const Difference& difference, double work, const char* noun, std::size_t row_count,
                     std::size_t columns) {
  std::vector<std::string> names;
  for (const FunctionChange& row :
       std::span(difference.functions).first(std::min(difference.functions.size(), row_count)))
    names.push_back(difference.after.names[row.name]);
  names = fit_names(names, room_beside(columns, change_numbers_width));
  text::Table table("rrrrll");
  table.add_row({"before", "after", "change", "noise", "verdict", noun});
  FunctionChange rest;
  for (std::size_t index = 0; index < difference.functions.size(); ++index) {
    FunctionChange row = difference.functions[index];
    for (double* joules : {&row.before_joules, &row.after_joules, &row.noise_joules}) *joules /= work;
    if (index >= row_count) {
      rest.before_joules += row.before_joules;
      rest.after_joules += row.after_joules;
      continue;
    }
    table.add_row(
        {text::joules(row.before_joules), text::joules(row.after_joules), signed_joules(row.gain_joules()),
         (std::isnan(row.noise_joules) ? "" : "±") + text::joules(row.noise_joules),
         std::string(name_of(row.change)) + (row.is_time_share ? ", time share" : ""), names[index]});
  }
  if (difference.functions.size() > row_count) {
    table.add_row({text::joules(rest.before_joules), text::joules(rest.after_joules),
                   signed_joules(rest.gain_joules()), "", "",
                   "(" + std::to_string(difference.functions.size() - row_count) + " more)"});
  }
  return table.render("  ");
}

// Only what really changed, since the callers of every function are rows here too.
std::string totals_table(const Difference& difference, double work, std::size_t row_count,
                         std::size_t columns) {
  std::vector<FunctionChange> rows = difference.totals;
  std::erase_if(rows, [](const FunctionChange& row) { return row.change == profile::Change::noise; });
  if (rows.empty()) return "  no function changed by more than noise\n";
  rows.resize(std::min(rows.size(), row_count));
  std::vector<std::string> names;
  names.reserve(rows.size());
  for (const FunctionChange& row : rows) names.push_back(difference.after.names[row.name]);
  names = fit_names(names, room_beside(columns, change_numbers_width));
  text::Table table("rrrll");
  table.add_row({"before", "after", "change", "why", "function"});
  for (std::size_t index = 0; index < rows.size(); ++index) {
    const FunctionChange& row = rows[index];
    const std::string cause = cause_text(row);
    table.add_row({text::joules(row.before_joules / work), text::joules(row.after_joules / work),
                   signed_joules(row.gain_joules() / work), cause.empty() ? name_of(row.change) : cause,
                   names[index]});
  }
  return table.render("  ");
}

}  // namespace

std::string change_text(const compare::ProfileChange& change, std::span<const Scope> scopes, bool with_gpus,
                        std::size_t row_count, std::size_t columns) {
  const auto joules_of = [&](const Result& side) {
    return side.run.ledger.program / (change.per_work ? side.run.work : 1);
  };
  text::Table sides("lrl");
  for (const auto& [name, side] : {std::pair("before", &change.before), std::pair("after", &change.after)})
    sides.add_row(
        {name, text::joules(joules_of(*side)), command_title(side->run) + " (" + provenance(*side) + ")"});
  const double gain_joules = joules_of(change.after) - joules_of(change.before);
  sides.add_row({"change", signed_joules(gain_joules),
                 (gain_joules > 0 ? "+" : "") + text::percent(gain_joules / joules_of(change.before)) + ": " +
                     name_of(change.all.frame_changes.front())});
  const std::string unit = change.per_work ? " per unit of work" : "";
  std::string out = "The program's energy" + unit + "\n" + sides.render("  ");
  const double work = change.per_work ? change.after.run.work : 1;
  for (const Scope scope : scopes)
    out += "\nSelf energy" + unit + " by function (" + to_string(scope) + ")\n" +
           table_of(change.of(scope), work, "function", row_count, columns);
  if (!scopes.empty()) {
    out += "\nTotal energy" + unit + ", with each function's callees (" + to_string(scopes.front()) + ")\n" +
           totals_table(change.of(scopes.front()), work, row_count, columns);
  }
  if (with_gpus && change.gpu) {
    out += "\nThe GPUs' energy" + unit +
           " by kernel: " + text::joules(change.gpu->before.total().joules() / work) + " before, " +
           text::joules(change.gpu->after.total().joules() / work) +
           " after: " + name_of(change.gpu->frame_changes.front()) + "\n" +
           table_of(*change.gpu, work, "kernel", row_count, columns);
  }
  out += "\nnoise: a change this small may be chance\n";
  if (text::contains(out, ", time share "))
    out += std::string("time share: ") + meaning_of(profile::Appetite::time_share) + "\n";
  return out + "This is one run of each. `joules compare` repeats them, and tests the totals.\n";
}

}  // namespace joules::report
