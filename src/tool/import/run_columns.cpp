#include "import/run_columns.hpp"

#include <set>

#include "domain/catalogue.hpp"
#include "import/table.hpp"
#include "store/runs_file.hpp"
#include "text/strings.hpp"

namespace joules::import {
namespace {

using Role = RunColumn::Role;

constexpr std::pair<std::string_view, Role> plain_columns[] = {{"time", Role::seconds},
                                                               {"duration", Role::seconds},
                                                               {"seconds", Role::seconds},
                                                               {"tag", Role::parameter},
                                                               {"command", Role::label},
                                                               {"joules", Role::total_joules},
                                                               {"programjoules", Role::program_joules},
                                                               {"work", Role::work},
                                                               {"baselinewatts", Role::baseline_watts},
                                                               {"exitstatus", Role::exit_status},
                                                               {"domain", Role::row_domain},
                                                               {"quality", Role::row_quality},
                                                               {"intotal", Role::row_in_total},
                                                               {"", Role::ignored},
                                                               {"timestamp", Role::ignored},
                                                               {"watts", Role::ignored},
                                                               {"netjoules", Role::ignored},
                                                               {"co2grams", Role::ignored},
                                                               {"kind", Role::row_kind},
                                                               {"source", Role::ignored}};

constexpr std::pair<std::string_view, Role> domain_suffixes[] = {{"", Role::domain_energy},
                                                                 {"_joules", Role::domain_energy},
                                                                 {"_quality", Role::domain_quality},
                                                                 {"_in_total", Role::domain_in_total},
                                                                 {"_kind", Role::domain_kind}};

constexpr std::pair<std::string_view, Role> exported_run_columns[] = {
    {"name", Role::name},
    {"side", Role::side},
    {"cell", Role::cell},
    {"round", Role::round},
    {"order", Role::ignored},
    {"stoppedbyarun", Role::stopped_by_a_run},
    {"busy", Role::busy},
    {"warnings", Role::warnings},
    {"baselinemarginwatts", Role::baseline_margin_watts}};

// The catalogue's spelling; empty if it has no such domain.
std::string find_domain(std::string_view key) {
  for (const domain::Family* family : domain::families) {
    const std::string stem = squeezed(family->stem);
    if (!key.starts_with(stem)) continue;
    std::string name = std::string(family->stem).append(key.substr(stem.size()));
    if (&domain::family_of(name) == family) return name;
  }
  return "";
}

// Such as "npu-0" or "ascend_gpu_1", with no unit or other word that would say what the column holds.
bool is_spelled_like_a_domain(const std::string& heading) {
  const std::size_t number_at = heading.find_last_not_of("0123456789") + 1;
  return number_at > 1 && number_at < heading.size() &&
         text::contains("-_", heading.substr(number_at - 1, 1)) &&
         heading.find_first_not_of("abcdefghijklmnopqrstuvwxyz_-") == number_at;
}

RunColumn classify_column(const std::string& heading, const std::set<std::string>& declared_domains) {
  RunColumn column{.heading = heading};
  const std::string key = squeezed(heading);
  if ((key.starts_with("package") || key.starts_with("dram") || text::contains(key, "gpu")) &&
      !is_spelled_like_a_domain(heading))
    column.role = Role::energy_in_unknown_unit;
  for (const auto& [name, role] : plain_columns) {
    if (key == name) column.role = role;
  }
  if (column.role == Role::parameter) column.domain = key;
  // Windows' meters have names that their makers chose, and are in no total.
  if (text::to_lower(heading).starts_with("emi-")) column.role = Role::ignored;
  for (const auto& [suffix, role] : domain_suffixes) {
    if (!key.ends_with(squeezed(suffix))) continue;
    std::string name = find_domain(key.substr(0, key.size() - squeezed(suffix).size()));
    const std::string stem = heading.substr(0, heading.size() - suffix.size());
    if (name.empty() && !suffix.empty() && declared_domains.contains(stem)) name = stem;
    if (name.empty()) continue;
    column = {role, heading, name, suffix.empty() ? domain::family_of(name).csv_units_per_joule : 1};
  }
  return column;
}

void recognise_exported_run_column(RunColumn& column) {
  for (const auto& [name, role] : exported_run_columns) {
    if (squeezed(column.heading) == name) column.role = role;
  }
  if (text::to_lower(column.heading).starts_with(store::parameter_prefix))
    column = {Role::parameter, column.heading, column.heading.substr(store::parameter_prefix.size())};
}

// `number` tells several columns of one metric apart.
RunColumn stated_column(const std::string& heading, const StatedColumn& stated, int number) {
  using compare::Metric;
  if (!stated.metric) return {Role::parameter, heading, stated.heading, 1, true};
  RunColumn column{Role::domain_energy, heading, "", 1 / stated.unit_size, true};
  if (stated.quality != Quality::measured) column.quality = stated.quality;
  switch (*stated.metric) {
    case Metric::seconds:
      column.role = Role::seconds;
      break;
    case Metric::external:
      column.domain = domain::external.stem;
      break;
    case Metric::total:
      column.domain = "whole";
      column.kind = Kind::machine;
      break;
    default:
      column.domain = name_of(*stated.metric) + ("-" + std::to_string(number));
      column.kind = domain::from_name(name_of(*stated.metric), Kind::part);
  }
  return column;
}

// A stated time takes the place of any other, and stated energy that of any other energy.
Role role_beside(Role stated, Role other) {
  if (stated == Role::seconds && other == Role::seconds) return Role::ignored;
  if (stated != Role::domain_energy) return other;
  if (other == Role::domain_energy || other == Role::total_joules) return Role::ignored;
  return other == Role::energy_in_unknown_unit ? Role::unknown : other;
}

void apply_statements(std::vector<RunColumn>& columns, const TableSection& section,
                      const StatedColumns& stated) {
  std::map<std::optional<compare::Metric>, int> counts;
  for (const StatedColumn& each : stated) {
    std::optional<std::size_t> index = section.find(std::string(store::parameter_prefix) + each.heading);
    if (!index || each.metric) index = section.find(each.heading);
    if (!index || columns[*index].is_stated) continue;
    // --within may name any column, but it does not take one that has another job.
    if (!each.metric && columns[*index].is_numeric() && columns[*index].role != Role::work) continue;
    const RunColumn column = stated_column(columns[*index].heading, each, counts[each.metric]++);
    for (RunColumn& other : columns) {
      if (!other.is_stated) other.role = role_beside(column.role, other.role);
    }
    columns[*index] = column;
  }
}

}  // namespace

bool RunColumn::is_numeric() const {
  return role == Role::seconds || role == Role::domain_energy ||
         (role >= Role::total_joules && role <= Role::round);
}

std::vector<RunColumn> classify_columns(const std::vector<std::string>& headings, const StatedColumns& stated,
                                        Unstated unstated) {
  // A file that says whether a domain counts needs no catalogue, so a later version's domains are read too.
  constexpr std::string_view in_total = "_in_total";
  std::set<std::string> declared_domains;
  for (const std::string& heading : headings) {
    if (text::to_lower(heading).ends_with(in_total))
      declared_domains.insert(heading.substr(0, heading.size() - in_total.size()));
  }
  std::vector<RunColumn> columns;
  columns.reserve(headings.size());
  const TableSection section{.headings = headings};
  const bool is_exported = section.find("side") && section.find("cell") && section.find("round");
  for (const std::string& heading : headings) {
    columns.push_back(unstated == Unstated::ignore ? RunColumn{Role::ignored, heading}
                                                   : classify_column(heading, declared_domains));
    if (is_exported && unstated == Unstated::recognise) recognise_exported_run_column(columns.back());
  }
  apply_statements(columns, section, stated);
  return columns;
}

std::string domain_name_of(std::string_view cell) {
  const std::string known = find_domain(squeezed(cell));
  return known.empty() ? text::to_lower(cell) : known;
}

}  // namespace joules::import
