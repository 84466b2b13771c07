#include "profile/run.hpp"

#include "domain/measurement.hpp"
#include "text/strings.hpp"

namespace joules::profile {
namespace {

constexpr double joules_per_kwh = 3.6e6;

}  // namespace

std::string Run::program_name() const {
  if (!attached.empty()) return attached.front().name;
  return std::string(command.empty() ? "program" : text::base_name(command.front()));
}

domain::Context Run::context() const {
  domain::Context context = domain::context_of(measurement);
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

Quality Run::program_quality() const { return domain::pool_in(measurement, domain::Pool::cpu).quality(); }

void Run::set_ledger(const attribute::Ledger& counted) {
  if (ledger.other > 0) {
    for (NamedProcess& process : other_processes) process.joules *= counted.other / ledger.other;
  }
  ledger = {counted.program, counted.other, counted.profiler, counted.idle, counted.gpu};
  if (program_quality() == Quality::unavailable)
    ledger.program = ledger.other = ledger.profiler = ledger.idle = NAN;
  const Measurement gpus = domain::pool_in(measurement, domain::Pool::gpu);
  if (!gpus.domains().empty()) ledger.gpu = gpus.joules();
}

}  // namespace joules::profile
