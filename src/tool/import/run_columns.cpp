#include "import/run_columns.hpp"

#include <set>

#include "domain/catalogue.hpp"
#include "text/strings.hpp"

namespace joules::import {
namespace {

using Role = RunColumn::Role;

constexpr std::pair<std::string_view, Role> plain_columns[] = {{"time", Role::seconds},
                                                               {"duration", Role::seconds},
                                                               {"seconds", Role::seconds},
                                                               {"tag", Role::label},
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
                                                                 {"_in_total", Role::domain_in_total}};

// Puts a name in lower case, and removes the gaps between its words.
std::string squeezed(std::string_view name) {
  std::string key = text::to_lower(text::trim(name));
  std::erase_if(key, [](char c) { return text::contains(" _-\xc2\xa0", {&c, 1}); });
  return key;
}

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

}  // namespace

bool RunColumn::is_numeric() const {
  return role == Role::seconds || role == Role::domain_energy ||
         (role >= Role::total_joules && role <= Role::exit_status);
}

std::vector<RunColumn> classify_columns(const std::vector<std::string>& headings) {
  // A file that says whether a domain counts needs no catalogue, so a later version's domains are read too.
  constexpr std::string_view in_total = "_in_total";
  std::set<std::string> declared_domains;
  for (const std::string& heading : headings) {
    if (text::to_lower(heading).ends_with(in_total))
      declared_domains.insert(heading.substr(0, heading.size() - in_total.size()));
  }
  std::vector<RunColumn> columns;
  columns.reserve(headings.size());
  for (const std::string& heading : headings) columns.push_back(classify_column(heading, declared_domains));
  return columns;
}

std::string domain_name_of(std::string_view cell) {
  const std::string known = find_domain(squeezed(cell));
  return known.empty() ? text::to_lower(cell) : known;
}

}  // namespace joules::import
