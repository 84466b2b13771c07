#include "store/run_json.hpp"
#include "text/csv.hpp"
#include "text/number.hpp"
#include "text/strings.hpp"

namespace joules::store {

void CsvCells::add(const std::string& heading, std::string cell) {
  header.push_back(text::csv_text(heading));
  row.push_back(std::move(cell));
}

void add_run_cells(CsvCells& cells, const profile::Run& run) {
  cells.add("command", text::csv_text(text::shell_command(run.command)));
  cells.add("exit_status", run.exit_status ? std::to_string(*run.exit_status) : "N/A");
  cells.add("seconds", text::exact(run.measurement.seconds()));
  cells.add("joules", text::exact(run.measurement.joules()));
  cells.add("quality", to_string(run.measurement.quality()));
  cells.add("watts", text::exact(run.measurement.watts()));
  cells.add("program_joules", text::exact(run.ledger.program));
  cells.add("work", text::exact(run.work));
  cells.add("baseline_watts", text::exact(run.context().baseline_watts));
  cells.add("net_joules", text::exact(run.net_joules()));
  cells.add("co2_grams", text::exact(run.carbon_grams()));
  for (const Domain& domain : run.measurement.domains()) {
    cells.add(domain.name() + "_joules", text::exact(domain.joules()));
    cells.add(domain.name() + "_quality", to_string(domain.quality()));
    cells.add(domain.name() + "_in_total", domain.in_total() ? "true" : "false");
  }
}

std::string run_csv(const profile::Run& run) {
  CsvCells cells;
  add_run_cells(cells, run);
  return text::csv_row(cells.header) + text::csv_row(cells.row);
}

}  // namespace joules::store
