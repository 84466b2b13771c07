#include "store/run_json.hpp"
#include "text/csv.hpp"
#include "text/number.hpp"
#include "text/strings.hpp"

namespace joules::store {

std::string run_csv(const profile::Run& run) {
  std::vector<std::string> header;
  std::vector<std::string> row;
  const auto add = [&](const std::string& name, std::string value) {
    header.push_back(text::csv_text(name));
    row.push_back(std::move(value));
  };
  add("command", text::csv_text(text::shell_command(run.command)));
  add("exit_status", run.exit_status ? std::to_string(*run.exit_status) : "N/A");
  add("seconds", text::exact(run.measurement.seconds()));
  add("joules", text::exact(run.measurement.joules()));
  add("quality", to_string(run.measurement.quality()));
  add("watts", text::exact(run.measurement.watts()));
  add("program_joules", text::exact(run.ledger.program));
  add("work", text::exact(run.work));
  add("baseline_watts", text::exact(run.context().baseline_watts));
  add("net_joules", text::exact(run.net_joules()));
  add("co2_grams", text::exact(run.carbon_grams()));
  for (const Domain& domain : run.measurement.domains()) {
    add(domain.name() + "_joules", text::exact(domain.joules()));
    add(domain.name() + "_quality", to_string(domain.quality()));
    add(domain.name() + "_in_total", domain.in_total() ? "true" : "false");
  }
  return text::csv_row(header) + text::csv_row(row);
}

}  // namespace joules::store
