#include <algorithm>
#include <map>

#include "os/system.hpp"
#include "profile/view.hpp"
#include "report/terminal/names.hpp"
#include "report/terminal/terminal.hpp"
#include "text/cpp_name.hpp"
#include "text/number.hpp"
#include "text/strings.hpp"
#include "text/table.hpp"
#include "text/units.hpp"

namespace joules::report {
namespace {

constexpr std::size_t number_columns_width = 54;

// A kernel's function would pass for the program's.
std::string marked_label(const profile::CallTable& calls, std::uint32_t function) {
  return calls.label_of(function, calls.is_in_kernel(function));
}

std::string function_table(const Result& result, std::vector<profile::FunctionCost> rows,
                           std::size_t row_count, std::size_t columns) {
  std::erase_if(rows, [](const profile::FunctionCost& row) { return row.self.cpu_seconds == 0; });
  rows.resize(std::min(rows.size(), row_count));
  std::vector<std::string> names;
  names.reserve(rows.size());
  for (const profile::FunctionCost& row : rows)
    names.push_back(marked_label(result.profile->calls, row.function));
  names = fit_names(names, room_beside(columns, number_columns_width));
  const int digits = digits_of(result.run);
  text::Table table("rrrrrl");
  table.add_row({"self", "±", "share", "total", "mean", "function"});
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const profile::FunctionCost& row = rows[i];
    table.add_row({text::joules(row.self.joules, digits), margin_text(row.margin_joules, row.self.joules),
                   text::percent(row.self.joules / result.run.ledger.program),
                   text::joules(row.total.joules, digits), power_text(row.mean_watts(), row.power, digits),
                   names[i]});
  }
  return table.render("  ");
}

// A cell's word is explained only if it is there, so that a search for it still finds only real cases.
std::string legend_of(std::string_view tables) {
  std::string legend =
      "self: the function's own energy; total: with its callees; mean: the power of its own code\n";
  if (text::contains(tables, " time share "))
    legend += std::string("time share: ") + meaning_of(profile::Appetite::time_share) + "\n";
  if (text::contains(tables, " noise ")) legend += "noise: the ± is 200 % or more\n";
  return legend;
}

}  // namespace

std::string progress_text(const profile::Recording& recording, std::span<const profile::SiteCost> recent,
                          double seconds) {
  const profile::CallTable& calls = recording.profile->calls;
  std::map<std::uint32_t, double> joules_by_function;
  double joules = 0;
  for (const auto& [site, cost] : recent) {
    joules_by_function[calls.function_of(calls.sites()[site].stack)] += cost.joules;
    joules += cost.joules;
  }
  std::string line = text::fixed(recording.run.measurement.seconds(), 0) + " s: the program draws " +
                     text::watts(joules / seconds, digits_of(recording.run)) + ", " +
                     text::joules(recording.run.ledger.program, digits_of(recording.run)) + " so far (" +
                     share_text(recording.run) + ")";
  const auto top = std::max_element(joules_by_function.begin(), joules_by_function.end(),
                                    [](const auto& a, const auto& b) { return a.second < b.second; });
  return recent.empty() ? line : line + ", most in " + text::short_name(calls.label_of(top->first), 40);
}

std::string profile_text(const Result& result, std::size_t row_count, std::size_t columns) {
  std::string out = result.job ? job_text(result, row_count) : run_text(result.run);
  std::string on_cpus = parts_text(result, row_count, columns);
  if (result.profile && !result.profile->costs.empty()) {
    const std::string hotspots = hotspots_text(result, columns);
    on_cpus += "\n" + functions_text(result, row_count, columns) + (hotspots.empty() ? "" : "\n") + hotspots;
  }
  if (!result.gpu) return out + on_cpus;
  // What matters most comes last, since that is what a terminal shows once the rest has scrolled by.
  const std::string on_gpus = "\n" + gpu_text(result, row_count, columns);
  return out + (result.gpu->joules() > result.run.ledger.program ? on_cpus + on_gpus : on_gpus + on_cpus);
}

std::string functions_text(const Result& result, std::size_t row_count, std::size_t columns) {
  std::string out;
  const profile::Sampling& sampling = result.profile->sampling;
  profile::View app(*result.profile, profile::Scope::app);
  if (const auto rows = app.functions(); !rows.empty()) {
    out += "The application's functions, with the library work that they asked for (app)\n" +
           function_table(result, rows, row_count, columns);
    const double outside_joules = app.outside_joules();
    if (outside_joules > 0.005 * result.run.ledger.program)
      out += "  " + text::joules(outside_joules, digits_of(result.run)) +
             " of the program's energy lies outside the application's functions and their callees\n";
    out += "\n";
  }
  out += "All functions (all)\n" +
         function_table(result, profile::View(*result.profile, profile::Scope::all).functions(), row_count,
                        columns);
  if (sampling.period_ns == 0) return out;
  return out + "\n" + legend_of(out) + text::counted(sampling.total, "sample") + " by " + sampling.sampler +
         " at " + text::fixed(1 / os::to_seconds(sampling.period_ns), 0) + " Hz; energy " +
         division_text(*result.profile) + "; ± is a 95 % interval\n";
}

}  // namespace joules::report
