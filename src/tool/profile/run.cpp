#include "profile/run.hpp"

#include "domain/measurement.hpp"

namespace joules::profile {
namespace {

constexpr double joules_per_kwh = 3.6e6;

// The total's domains that are, or are not, GPUs.
Measurement part_of_total(const Measurement& measurement, bool gpus) {
  std::vector<detail::DomainData> domains;
  for (const Domain& domain : measurement.domains()) {
    if (domain.in_total() && (domain.kind() == Kind::gpu) == gpus)
      domains.push_back(detail::Access::data(domain));
  }
  return detail::Access::make(std::move(domains), measurement.seconds(), {}, {});
}

}  // namespace

domain::Context Run::context() const {
  domain::Context context = detail::Access::data(measurement).context;
  if (baseline) context.baseline_watts = baseline->watts;
  return context;
}

double Run::net_joules() const {
  return baseline ? measurement.joules() - baseline->watts * measurement.seconds() : NAN;
}

double Run::net_margin_joules() const {
  return baseline ? baseline->margin_watts * measurement.seconds() : NAN;
}

double Run::carbon_grams() const { return measurement.joules() / joules_per_kwh * carbon_grams_per_kwh; }

Quality Run::program_quality() const { return part_of_total(measurement, false).quality(); }

void Run::set_ledger(const attribute::Ledger& counted) {
  ledger = counted;
  if (program_quality() == Quality::unavailable)
    ledger.program = ledger.other = ledger.profiler = ledger.idle = NAN;
  const Measurement gpus = part_of_total(measurement, true);
  if (!gpus.domains().empty()) ledger.gpu = gpus.joules();
}

}  // namespace joules::profile
