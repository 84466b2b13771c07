#include "import/run_columns.hpp"

#include <algorithm>

#include "text/strings.hpp"

namespace joules::import {
namespace {

using Role = RunColumn::Role;

struct DomainName {
  std::string_view stem;
  Kind kind;
  bool is_numbered = true;
};

constexpr DomainName known_domain_names[] = {{"package-", Kind::package},
                                             {"dram-", Kind::dram},
                                             {"core-", Kind::part},
                                             {"uncore-", Kind::part},
                                             {"nvidia_gpu_", Kind::gpu},
                                             {"amd_gpu_", Kind::gpu},
                                             {"intel_gpu_", Kind::gpu},
                                             {"apple_gpu_", Kind::gpu},
                                             {"amd_apu_", Kind::part},
                                             {"intel_igpu_", Kind::part},
                                             {"psys-", Kind::machine},
                                             {"psys", Kind::machine, false},
                                             {"external", Kind::machine, false},
                                             {"estimated-cpu", Kind::package, false}};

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
                                                               {"kind", Role::ignored},
                                                               {"source", Role::ignored}};

constexpr std::pair<std::string_view, Role> domain_suffixes[] = {{"", Role::domain_energy},
                                                                 {"joules", Role::domain_energy},
                                                                 {"quality", Role::domain_quality},
                                                                 {"intotal", Role::domain_in_total}};

// In lower case, and without the gaps between words.
std::string squeezed(std::string_view name) {
  std::string key = text::to_lower(text::trim(name));
  std::erase_if(key, [](char c) { return text::contains(" _-\xc2\xa0", {&c, 1}); });
  return key;
}

std::optional<std::pair<std::string, Kind>> find_domain(std::string_view key) {
  for (const DomainName& name : known_domain_names) {
    const std::string stem = squeezed(name.stem);
    if (!key.starts_with(stem)) continue;
    const std::string_view number = key.substr(stem.size());
    if (number.empty() != name.is_numbered && std::all_of(number.begin(), number.end(), text::is_digit))
      return std::pair(std::string(name.stem).append(number), name.kind);
  }
  return std::nullopt;
}

}  // namespace

bool RunColumn::is_numeric() const {
  return role == Role::seconds || role == Role::domain_energy ||
         (role >= Role::total_joules && role <= Role::exit_status);
}

RunColumn classify_column(std::string_view heading) {
  RunColumn column{.heading = std::string(text::trim(heading))};
  const std::string key = squeezed(heading);
  if (key.starts_with("package") || key.starts_with("dram") || text::contains(key, "gpu"))
    column.role = Role::energy_in_unknown_unit;
  for (const auto& [name, role] : plain_columns) {
    if (key == name) column.role = role;
  }
  if (is_of_unknown_extent(column.heading)) column.role = Role::ignored;
  for (const auto& [suffix, role] : domain_suffixes) {
    const auto domain =
        key.ends_with(suffix) ? find_domain(key.substr(0, key.size() - suffix.size())) : std::nullopt;
    if (!domain) continue;
    column.role = role;
    column.domain = domain->first;
    if (suffix.empty()) column.units_per_joule = column.domain.starts_with("nvidia_gpu_") ? 1e3 : 1e6;
  }
  return column;
}

std::optional<Kind> kind_of_domain(std::string_view name) {
  const auto domain = find_domain(squeezed(name));
  return domain ? std::optional(domain->second) : std::nullopt;
}

bool is_of_unknown_extent(std::string_view name) { return text::to_lower(name).starts_with("emi-"); }

}  // namespace joules::import
