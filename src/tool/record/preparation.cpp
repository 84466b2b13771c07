#include "record/preparation.hpp"

#include <algorithm>

#include "domain/measurement.hpp"
#include "meter/window_reader.hpp"
#include "os/system.hpp"
#include "process/strangers.hpp"
#include "text/units.hpp"

namespace joules::record {
namespace {

constexpr double baseline_seconds = 2;
constexpr std::int64_t usual_probe_ns = 2'500'000'000;
constexpr double probed_steps = 1.25;

void require_live_counters(const std::shared_ptr<meter::Machine>& machine) {
  meter::require_measured(*machine);
  const Measurement probed = probe(machine);
  for (const Domain& domain : probed.domains()) {
    // The probe may be too short for two steps of a slow counter, though the command is not.
    const bool has_counted = domain.quality() == Quality::unresolved && domain.joules() > 0;
    if (!domain.in_total() || domain.quality() == Quality::measured || has_counted) continue;
    throw Error("a measurement is required, but " + domain.name() + " is " + to_string(domain.quality()) +
                ": " + domain.reason() + "; `joules doctor` shows the other sources");
  }
}

void measure_baseline(Setup& setup) {
  const SteadyPower idle = watch_power(setup.machine, baseline_seconds);
  const Quality quality = idle.measurement.quality();
  if (quality == Quality::unavailable) {
    setup.warnings.push_back(
        {"no_baseline", "there is no baseline, because idle power could not be measured"});
    return;
  }
  const double spread = idle.cpu_watts.standard_deviation() / idle.cpu_watts.mean();
  const bool is_busy = idle.busy_cpus > std::max(0.25, 0.02 * setup.machine->context().cpu.threads);
  setup.baseline = {idle.cpu_watts.mean() + idle.gpu_watts, idle.cpu_watts.margin_95(), idle.cpu_watts.mean(),
                    is_busy || spread > 0.1};
  if (setup.baseline->noisy) {
    setup.warnings.push_back(
        {"noisy_baseline", "the baseline is noisy: power varied by " + text::percent(spread) +
                               " while other processes used " + text::percent(idle.busy_cpus) +
                               " of a CPU, so the net energy is less certain; close them and run again"});
  }
  if (quality == Quality::incomplete)
    setup.warnings.push_back({"incomplete_baseline", "the baseline is incomplete: it is a lower bound"});
}

}  // namespace

Setup prepare(const MeasureOptions& options) {
  for (const int pid : options.pids) process::identify(pid);
  source::Settings settings = source::Settings::from_environment();
  if (settings.power_file.empty()) settings.power_file = options.power_file;
  Setup setup{.machine = std::make_shared<meter::Machine>(std::move(settings)), .options = options};
  if (options.require_measured) require_live_counters(setup.machine);
  if (options.baseline) measure_baseline(setup);
  return setup;
}

Measurement probe(const std::shared_ptr<meter::Machine>& machine) {
  const auto is_pending = [&](const Domain& domain) {
    const auto is_its = [&](const source::Channel& channel) { return channel.name == domain.name(); };
    return domain.in_total() && machine->find_readable(is_its) && domain.quality() >= Quality::unresolved;
  };
  meter::Intervals intervals(machine);
  const std::int64_t start_ns = intervals.start();
  for (;;) {
    os::sleep_ns(50'000'000);
    const std::int64_t now_ns = intervals.refresh(meter::Machine::Moment::midway);
    Measurement so_far = intervals.result();
    const auto deserves_more_time = [&](const Domain& domain) {
      return is_pending(domain) &&
             now_ns - start_ns <=
                 std::max(usual_probe_ns, os::to_ns(probed_steps * domain.resolution_seconds()));
    };
    if (std::none_of(so_far.domains().begin(), so_far.domains().end(), deserves_more_time)) return so_far;
  }
}

SteadyPower watch_power(const std::shared_ptr<meter::Machine>& machine, double seconds) {
  meter::WindowReader reader(machine, attribute::least_block_seconds);
  // Windows end on the counter's steps, so a part made of whole windows holds whole steps.
  auto watch_part = [&, end_ns = std::int64_t{0}](double least_seconds) mutable {
    attribute::Window part{.start_ns = end_ns, .end_ns = end_ns};
    while (part.seconds() < least_seconds) {
      os::sleep_ns(25'000'000);
      if (reader.advance(meter::Machine::Moment::midway)) part.extend(reader.take());
    }
    end_ns = part.end_ns;
    return part;
  };
  watch_part(1e-3);  // starts somewhere inside a step
  SteadyPower power;
  double watched_seconds = 0;
  while (watched_seconds < seconds || power.cpu_watts.count() < 4) {
    const attribute::Window part = watch_part(0.25);
    power.cpu_watts.add(part.joules / part.seconds());
    power.busy_cpus += part.other_cpu_seconds;
    watched_seconds += part.seconds();
  }
  power.busy_cpus = std::max(0.0, power.busy_cpus / watched_seconds);
  reader.stop();
  power.measurement = reader.intervals().result();
  // A GPU's counter steps too slowly for the parts.
  power.gpu_watts = std::fmax(0, domain::pool_in(power.measurement, domain::Pool::gpu).watts());
  return power;
}

}  // namespace joules::record
