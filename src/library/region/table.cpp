#include "region/table.hpp"

#include <algorithm>
#include <ostream>

#include "domain/measurement.hpp"
#include "meter/launcher.hpp"
#include "os/output.hpp"
#include "region/exit.hpp"
#include "text/csv.hpp"
#include "text/number.hpp"
#include "text/table.hpp"
#include "text/units.hpp"

namespace joules {
namespace {

using detail::RegionRowData;

// The time since the counter's latest step has no energy yet. A row with more of it than this says so.
constexpr double largest_uncounted_fraction = 0.1;

struct Row : RegionRowData {
  double uncounted_seconds = 0;
};

std::vector<Row> sum_by_name(const region::ThreadRegistry::Totals& totals,
                             std::vector<attribute::Cost> path_costs) {
  std::vector<Row> rows(totals.names.size());
  for (std::size_t name = 0; name < rows.size(); ++name) rows[name].name = totals.names[name];
  path_costs.resize(totals.paths.size());
  for (std::size_t index = 0; index < totals.paths.size(); ++index) {
    const region::ThreadRegistry::PathTotal& total = totals.paths[index];
    rows[total.path.innermost_name].calls += total.calls;
    rows[total.path.innermost_name].self_joules += path_costs[index].joules;
    for (const std::uint32_t name : total.path.open_names) {
      rows[name].seconds += os::to_seconds(std::max<std::int64_t>(0, total.ns));
      rows[name].uncounted_seconds += os::to_seconds(total.untaken_ns);
      rows[name].joules += path_costs[index].joules;
    }
  }
  return rows;
}

Quality judge_row(const Row& row, Quality of_machine, double step_seconds) {
  if (of_machine >= Quality::estimated) return of_machine;
  if (of_machine == Quality::incomplete && row.joules == 0) return Quality::unavailable;
  // Unmarked work goes on for as long as the table does, also in threads whose time is in no row.
  if (row.calls == 0) return of_machine;
  if (domain::is_too_short(row.seconds - row.uncounted_seconds, step_seconds)) return Quality::unresolved;
  return row.uncounted_seconds > largest_uncounted_fraction * row.seconds ? Quality::incomplete : of_machine;
}

void write_readings(text::JsonWriter& json, const region::RegionTableData& table) {
  json.key("readings").begin_object();
  json.key("start_unix_ns").integer(domain::context_of(table.machine).start_unix_ns);
  json.key("periods").begin_array();
  for (const attribute::Window& window : table.history.windows()) {
    json.begin_array().number(window.seconds()).number(window.joules).number(window.program_cpu_seconds());
    json.number(window.profiler_cpu_seconds).number(window.other_cpu_seconds).end();
  }
  json.end().end();
}

}  // namespace

region::RegionTableData region::make_region_table(const ThreadRegistry::Totals& totals,
                                                  const attribute::Ledger& ledger,
                                                  const WindowHistory& history, Measurement machine,
                                                  domain::Warnings warnings) {
  double step_seconds = 0;
  for (const Domain& domain : machine.domains())
    step_seconds = std::max(step_seconds, domain.resolution_seconds());

  std::vector<Row> rows = sum_by_name(totals, ledger.by_site);
  std::stable_sort(rows.begin(), rows.end(), [](const Row& a, const Row& b) { return a.joules > b.joules; });
  RegionTableData table{.warnings = std::move(warnings), .machine = std::move(machine)};
  if (!is_forked_child()) table.rank = meter::find_rank();
  if (table.rank) table.history = history;
  bool some_lack_steps = false;
  for (Row& row : rows) {
    row.quality = judge_row(row, table.machine.quality(), step_seconds);
    some_lack_steps |= row.quality != table.machine.quality() && row.quality != Quality::unavailable;
    if (row.quality == Quality::unavailable) row.joules = row.self_joules = NAN;
    table.rows.push_back(detail::Access::wrap<RegionRow, RegionRowData>(std::move(row)));
  }
  if (table.machine.quality() != Quality::unavailable) table.ledger = ledger;

  domain::append(table.warnings, domain::warnings_of(table.machine));
  if (table.machine.quality() == Quality::estimated)
    table.warnings.push_back(
        {domain::time_shares_code,
         "the energy is estimated from only CPU time, so every region gets the same power"});
  if (some_lack_steps) {
    table.warnings.push_back(
        {"short_regions", "some regions are too short to measure, as the energy counter updates only every " +
                              text::seconds(step_seconds) + "; repeat them, or use joules::bench"});
  }
  if (totals.overflowed) {
    table.warnings.push_back(
        {"too_many_regions", "there are too many names or nestings, and the later ones count as " +
                                 std::string(RegionPaths::overflow_name) +
                                 "; keep values such as a request's number out of names"});
  }
  table.warning_texts = domain::texts_of(table.warnings);
  return table;
}

inline namespace v1 {

const std::string& RegionRow::name() const noexcept { return data_->name; }
std::uint64_t RegionRow::calls() const noexcept { return data_->calls; }
double RegionRow::seconds() const noexcept { return data_->seconds; }
double RegionRow::joules() const noexcept { return data_->joules; }
double RegionRow::self_joules() const noexcept { return data_->self_joules; }
Quality RegionRow::quality() const noexcept { return data_->quality; }

const RegionRow* RegionTable::begin() const noexcept { return data_->rows.data(); }
std::size_t RegionTable::size() const noexcept { return data_->rows.size(); }
const std::vector<std::string>& RegionTable::warnings() const noexcept { return data_->warning_texts; }

std::ostream& operator<<(std::ostream& out, const RegionTable& table) {
  text::Table lines("lrrrrl");
  lines.add_row({"region", "calls", "time", "energy", "self", "quality"});
  for (const RegionRow& row : table) {
    const int digits = domain::digits_for(row.quality());
    lines.add_row({row.name(), std::to_string(row.calls()), text::seconds(row.seconds()),
                   text::joules(row.joules(), digits), text::joules(row.self_joules(), digits),
                   to_string(row.quality())});
  }
  return out << lines.render() + domain::warning_lines(detail::Access::data(table).warnings);
}

std::string RegionTable::to_json() const {
  text::JsonWriter json;
  domain::begin_document(json, "regions", data_->warnings, domain::context_of(data_->machine));
  json.key("regions").begin_array();
  for (const RegionRow& row : *this) {
    json.begin_object();
    json.key("name").string(row.name());
    json.key("calls").integer(static_cast<std::int64_t>(row.calls()));
    json.key("seconds").number(row.seconds());
    json.key("joules").number(row.joules());
    json.key("self_joules").number(row.self_joules());
    json.key("quality").string(to_string(row.quality()));
    json.end();
  }
  json.end();
  json.key("ledger").begin_object();
  json.key("machine").number(data_->ledger.cpu_joules());
  json.key("program").number(data_->ledger.program);
  json.key("other").number(data_->ledger.other);
  json.key("profiler").number(data_->ledger.profiler);
  json.key("idle").number(data_->ledger.idle);
  json.end();
  domain::write_measurement(json, data_->machine);
  if (data_->rank) {
    domain::write_rank(json.key("rank"), *data_->rank);
    write_readings(json, *data_);
  }
  return json.end().take();
}

std::string RegionTable::to_csv() const {
  std::string out = "name,calls,seconds,joules,self_joules,quality\n";
  for (const RegionRow& row : *this) {
    out +=
        text::csv_row({text::csv_text(row.name()), std::to_string(row.calls()), text::exact(row.seconds()),
                       text::exact(row.joules()), text::exact(row.self_joules()), to_string(row.quality())});
  }
  return out;
}

void RegionTable::save(const std::string& path) const {
  os::replace_file(path, domain::names_json_file(path) ? to_json() : to_csv());
}

}  // namespace v1
}  // namespace joules
