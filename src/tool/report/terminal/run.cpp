#include "domain/measurement.hpp"
#include "report/caption.hpp"
#include "report/terminal/terminal.hpp"
#include "text/number.hpp"
#include "text/table.hpp"
#include "text/units.hpp"

namespace joules::report {
namespace {

constexpr double least_named_share = 0.01;

std::string headline(const profile::Run& run) {
  std::string line = "Energy of " + command_title(run);
  if (run.has_failed()) line += " (exit status " + std::to_string(*run.exit_status) + ")";
  return line + "\n";
}

std::string ledger_table(const profile::Run& run) {
  const int digits = digits_of(run);
  text::Table table("lrrl");
  const auto add = [&](const std::string& name, double joules, const std::string& note) {
    table.add_row(
        {name, text::joules(joules, digits), text::percent(joules / run.measurement.joules()), note});
  };
  const attribute::Ledger& ledger = run.ledger;
  add("program", ledger.program,
      share_text(run) + ", in " + text::seconds(run.program_cpu_seconds) + " of CPU time");
  add("other processes", ledger.other,
      run.was_machine_busy() ? "a busy machine makes the program's share less certain" : "");
  for (const profile::NamedProcess& other : run.other_processes) {
    if (!(other.joules >= least_named_share * run.measurement.joules())) continue;
    add("  " + other.name, other.joules,
        "pid " + std::to_string(other.pid) + ", a time share, in " + text::seconds(other.cpu_seconds) +
            " of CPU time");
  }
  add("joules itself", ledger.profiler, "");
  add("idle", ledger.idle, run.baseline ? "the baseline, and the time in which nothing ran" : "");
  if (ledger.gpu != 0) add("GPUs", ledger.gpu, "not divided among programs");
  return table.render("  ");
}

std::string derived_table(const profile::Run& run) {
  const int digits = digits_of(run);
  text::Table table("ll");
  if (run.baseline) {
    table.add_row({"baseline", text::watts(run.baseline->watts, digits) + " ± " +
                                   text::watts(run.baseline->margin_watts, digits) +
                                   (run.baseline->noisy ? ", noisy" : "")});
    table.add_row({"net of baseline", text::joules(run.net_joules(), digits) + " ± " +
                                          text::joules(run.net_margin_joules(), digits) + " (95 %)"});
  }
  if (!std::isnan(run.work)) {
    table.add_row(
        {"per unit of work", text::joules(run.measurement.joules() / run.work, digits) + " in total, " +
                                 text::joules(run.ledger.program / run.work, digits) + " by the program (" +
                                 text::significant(run.work, run.work == std::floor(run.work) ? 1 : 4) +
                                 (run.work == 1 ? " unit)" : " units)")});
  }
  if (!std::isnan(run.carbon_grams_per_kwh)) {
    table.add_row({"CO2", text::grams(run.carbon_grams(), digits) + " for the total, at " +
                              text::exact(run.carbon_grams_per_kwh) + " g/kWh"});
  }
  return table.render("  ");
}

}  // namespace

std::string run_text(const profile::Run& run) { return headline(run) + run_tables(run); }

std::string run_tables(const profile::Run& run) {
  const std::string derived = derived_table(run);
  return domain::domain_table(run.measurement, "  ") + "\n" + ledger_table(run) +
         (derived.empty() ? "" : "\n" + derived);
}

}  // namespace joules::report
