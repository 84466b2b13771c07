#include "compare/profile_change.hpp"

#include <algorithm>

#include "compare/cautions.hpp"
#include "report/caption.hpp"
#include "store/run_json.hpp"
#include "text/cpp_name.hpp"
#include "text/number.hpp"
#include "text/table.hpp"
#include "text/units.hpp"

namespace joules::format {
namespace {

using profile::Difference;
using profile::FunctionChange;
using profile::Scope;

constexpr std::size_t change_numbers_width = 58;

std::string signed_joules(double joules) { return (joules > 0 ? "+" : "") + text::joules(joules); }

std::string table_of(const Difference& difference, std::size_t row_count, std::size_t columns) {
  text::Table table("rrrrll");
  table.add_row({"before", "after", "change", "noise", "verdict", "function"});
  FunctionChange rest;
  for (std::size_t index = 0; index < difference.functions.size(); ++index) {
    const FunctionChange& row = difference.functions[index];
    if (index >= row_count) {
      rest.before_joules += row.before_joules;
      rest.after_joules += row.after_joules;
      continue;
    }
    table.add_row(
        {text::joules(row.before_joules), text::joules(row.after_joules), signed_joules(row.gain_joules()),
         (std::isnan(row.noise_joules) ? "" : "±") + text::joules(row.noise_joules), name_of(row.change),
         text::short_name(difference.after.names[row.name],
                          std::max(columns, change_numbers_width + 22) - change_numbers_width)});
  }
  if (difference.functions.size() > row_count) {
    table.add_row({text::joules(rest.before_joules), text::joules(rest.after_joules),
                   signed_joules(rest.gain_joules()), "", "",
                   "(" + std::to_string(difference.functions.size() - row_count) + " more)"});
  }
  return table.render("  ");
}

void write_functions(text::JsonWriter& json, const Difference& difference) {
  json.key(to_string(difference.scope)).begin_array();
  for (const FunctionChange& row : difference.functions) {
    json.begin_object().key("name").string(difference.after.names[row.name]);
    json.key("before_joules").number(row.before_joules).key("after_joules").number(row.after_joules);
    json.key("noise_joules").number(row.noise_joules).key("verdict").string(name_of(row.change)).end();
  }
  json.end();
}

}  // namespace

ProfileChange compare_profiles(const profile::Profile& before, const profile::Profile& after) {
  std::vector<std::string> warnings =
      experiment::find_unlike_conditions({{.runs = {before.run}}, {.runs = {after.run}}});
  const auto warn_if = [&](bool differs, const char* what) {
    if (differs)
      warnings.push_back(std::string("the profiles' ") + what + ", and that alone may explain a difference");
  };
  warn_if(before.attribution != after.attribution, "attributions differ (fit; time)");
  warn_if(before.sampling.sampler != after.sampling.sampler, "samplers differ");
  warn_if(before.filters != after.filters, "filters differ (give both the same with --filter)");
  warn_if(std::abs(before.run.work - after.run.work) > 0, "amounts of work differ");
  warn_if(before.run.exit_status != after.run.exit_status, "exit statuses differ");
  for (const std::string& warning : before.run.warnings) {
    const bool is_shared = std::count(after.run.warnings.begin(), after.run.warnings.end(), warning) > 0;
    warnings.push_back((is_shared ? "" : "before: ") + warning);
  }
  for (const std::string& warning : after.run.warnings) {
    if (std::count(warnings.begin(), warnings.end(), warning) == 0) warnings.push_back("after: " + warning);
  }
  return {before, after, find_difference(before, after, Scope::all),
          find_difference(before, after, Scope::app), std::move(warnings)};
}

std::string change_text(const ProfileChange& change, std::span<const Scope> scopes, std::size_t row_count,
                        std::size_t columns) {
  text::Table sides("lrl");
  for (const auto& [name, side] : {std::pair("before", &change.before), std::pair("after", &change.after)})
    sides.add_row({name, text::joules(side->run.ledger.program),
                   command_title(side->run) + " (" + provenance(*side) + ")"});
  const double gain_joules = change.after.run.ledger.program - change.before.run.ledger.program;
  sides.add_row({"change", signed_joules(gain_joules),
                 (gain_joules > 0 ? "+" : "") +
                     text::percent(gain_joules / change.before.run.ledger.program) + ": " +
                     name_of(change.all.frame_changes.front())});
  std::string out = "The program's energy\n" + sides.render("  ");
  for (const Scope scope : scopes)
    out += std::string("\nSelf energy by function (") + to_string(scope) + ")\n" +
           table_of(change.of(scope), row_count, columns);
  return out + "\nThis is one run of each. `joules compare` repeats them, and tests the totals.\n";
}

std::string change_json(const ProfileChange& change) {
  text::JsonWriter json;
  meter::begin_document(json, "difference", change.warnings, change.after.run.context());
  for (const auto& [name, side] : {std::pair("before", &change.before), std::pair("after", &change.after)}) {
    meter::begin_document(json.key(name), "run", side->run.warnings, side->run.context());
    write_run(json, side->run);
    json.end();
  }
  json.key("verdict").string(name_of(change.all.frame_changes.front()));
  json.key("functions").begin_object();
  write_functions(json, change.all);
  write_functions(json, change.app);
  return json.end().end().take();
}

}  // namespace joules::format
