#include "meter/quality_warnings.hpp"

#include <algorithm>
#include <utility>

#include "source/gpu/counter_check.hpp"
#include "text/strings.hpp"
#include "text/units.hpp"

namespace joules::meter {
namespace {

// The estimate brings its own warning. Beside the total, another job's GPU, a slow meter or a node's meter
// that nothing needs is no fault.
bool deserves_a_warning(const Machine& machine, const detail::DomainData& domain) {
  if (domain.reason.empty() || domain.quality == Quality::estimated) return false;
  if (domain.in_total) return true;
  for (std::size_t sensor = 0; sensor < machine.sensor_count(); ++sensor) {
    if (machine.channel(sensor).name == domain.name && !machine.channel(sensor).belongs_to_job) return false;
  }
  const bool is_node_meter = domain::family_of(domain.name).preference == domain::Preference::node;
  return domain.quality != Quality::unresolved && (!is_node_meter || machine.context().estimate);
}

// How much the unresolved domains of that reason can matter, if the rest of the total is known better.
std::string weigh_unresolved(const Machine& machine, const std::vector<detail::DomainData>& domains,
                             std::span<const Sum> sums, const std::string& reason) {
  double watts = 0;
  double step_joules = 0;
  double total_joules = 0;
  std::vector<std::string> resolved;
  for (const detail::DomainData& domain : domains) {
    if (!domain.in_total || domain.quality == Quality::unavailable) continue;
    total_joules += domain.joules;
    if (domain.quality != Quality::unresolved) resolved.push_back(domain.name);
    for (std::size_t sensor = 0; sensor < sums.size() && domain.reason == reason; ++sensor) {
      if (machine.channel(sensor).name != domain.name) continue;
      watts += sums[sensor].most_edge_watts;
      step_joules += sums[sensor].most_edge_watts * domain.resolution_seconds;
    }
  }
  if (resolved.empty()) return "";
  std::string rest = ". That does not affect " + text::join(resolved, ", ");
  if (step_joules == 0) return rest;
  return rest + ", and at the latest reading of " + text::watts(watts, 2) + ", one update more or less is " +
         text::joules(step_joules, 2) + " beside a total of " + text::joules(total_joules, 2);
}

void warn_of_disputes(const Machine& machine, std::span<const Sum> sums, domain::Warnings& warnings) {
  for (std::size_t sensor = 0; sensor < sums.size(); ++sensor) {
    const Agreement& agreement = sums[sensor].agreement;
    if (!agreement.is_disputed()) continue;
    domain::Warning warning = source::dispute_warning(machine.channel(sensor).name, agreement.counted_joules,
                                                      agreement.gauged_joules);
    const domain::Warnings& earlier = machine.discovery().warnings;
    if (std::none_of(earlier.begin(), earlier.end(),
                     [&](const auto& each) { return each.code == warning.code; }))
      warnings.push_back(std::move(warning));
  }
}

}  // namespace

domain::Warnings quality_warnings(const Machine& machine, const std::vector<detail::DomainData>& domains,
                                  std::span<const Sum> sums) {
  domain::Warnings warnings;
  std::vector<std::string> explained;
  bool named_a_counter = false;
  for (const detail::DomainData& domain : domains) {
    if (!deserves_a_warning(machine, domain)) continue;
    if (std::count(explained.begin(), explained.end(), domain.reason) > 0) continue;
    // Beside the estimate, the first counter that cannot be read stands for them all.
    if (machine.context().estimate && !domain.in_total && domain.kind != Kind::gpu &&
        std::exchange(named_a_counter, true))
      continue;
    explained.push_back(domain.reason);
    std::vector<std::string> names;
    for (const detail::DomainData& other : domains) {
      if (other.reason == domain.reason) names.push_back(other.name);
    }
    warnings.push_back(domain::quality_warning(text::join(names, ", "), domain.quality, domain.reason));
    if (domain.quality == Quality::unresolved)
      warnings.back().text += weigh_unresolved(machine, domains, sums, domain.reason);
  }
  warn_of_disputes(machine, sums, warnings);
  return warnings;
}

}  // namespace joules::meter
