#include "store/runs_file.hpp"

#include "compare/cautions.hpp"
#include "domain/catalogue.hpp"
#include "store/run_json.hpp"
#include "text/csv.hpp"
#include "text/number.hpp"
#include "text/strings.hpp"

namespace joules::store {

void RunsFile::add(const compare::Series& series, const RunPlace& place, const profile::Run& run) {
  const auto counted = [](std::size_t number) { return number > 0 ? std::to_string(number) : "N/A"; };
  CsvCells cells;
  cells.add("name", text::csv_text(series.name));
  cells.add("side", text::csv_text(series.side));
  for (const std::string& name : parameter_names_) {
    const auto level = series.parameters.find(name);
    cells.add(std::string(parameter_prefix) + name,
              level == series.parameters.end() ? "" : text::csv_text(level->second));
  }
  cells.add("cell", counted(place.cell));
  cells.add("round", counted(place.round));
  cells.add("order", counted(place.order));
  add_run_cells(cells, run);
  cells.add("baseline_margin_watts", text::exact(run.baseline ? run.baseline->margin_watts : NAN));
  cells.add("stopped_by_a_run", place.lacks_a_failed_run ? "true" : "false");
  cells.add("busy", compare::is_busy(run) ? "true" : "false");
  domain::Warnings warnings = run.warnings;
  std::erase_if(warnings, [](const domain::Warning& each) { return each.code == domain::busy_machine_code; });
  cells.add("warnings", text::csv_text(text::join(domain::texts_of(warnings), warning_separator)));
  // Other names tell what they measure.
  for (const Domain& domain : run.measurement.domains()) {
    const domain::Family& family = domain::family_of(domain.name());
    if (&family == &domain::unknown_family || family.kind != domain.kind())
      cells.add(domain.name() + "_kind", to_string(domain.kind()));
  }
  if (!file_) file_.emplace(path_);
  // A run with other domains, as --inner may bring them, gets a header of its own.
  file_->write((cells.header == header_ ? "" : text::csv_row(cells.header)) + text::csv_row(cells.row));
  header_ = std::move(cells.header);
}

}  // namespace joules::store
