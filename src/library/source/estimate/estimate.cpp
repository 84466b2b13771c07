// The stand-in for a CPU counter: the machine's load, through a curve.
#include <algorithm>
#include <cmath>

#include "os/system.hpp"
#include "source/cpu/cpu_time.hpp"
#include "source/estimate/power_model.hpp"
#include "source/sources.hpp"
#include "text/number.hpp"

namespace joules::source {
namespace {

class Estimate final : public Sensor {
 public:
  Estimate(const Settings& settings, const CpuInfo& cpu, domain::PowerModel model)
      : Sensor(named(domain::estimated_cpu, "",
                     {.method = Method::model,
                      .resolution_seconds = os::to_seconds(os::cpu_clock_step_ns()),
                      .covers_dram = !model.calibration_file.empty()})),
        model_(std::move(model)),
        threads_(cpu.threads),
        reader_(settings),
        machine_(reader_.read().value_or(CpuTime{})) {}

  Reading read(std::int64_t now_ns) noexcept override {
    const std::int64_t own_cpu_ns = os::process_cpu_ns();
    const CpuTime machine = reader_.read().value_or(machine_);
    // The CPU clock restarts in a forked child, and iowait may run backwards.
    const CpuUsage usage{.seconds = std::max(1e-9, os::to_seconds(now_ns - read_ns_)),
                         .own_cpu_seconds = std::max(0.0, os::to_seconds(own_cpu_ns - own_cpu_ns_)),
                         .busy_seconds = std::max(0.0, machine.busy_seconds - machine_.busy_seconds),
                         .idle_seconds = std::max(0.0, machine.idle_seconds - machine_.idle_seconds)};
    read_ns_ = now_ns;
    own_cpu_ns_ = own_cpu_ns;
    machine_ = machine;

    remember(usage);
    const double counted_seconds = recent_.busy_seconds + recent_.idle_seconds;
    const double machine_load = counted_seconds > 1e-4 ? recent_.busy_seconds / counted_seconds : 0;
    const double others_load = std::max(0.0, machine_load - own_load(recent_));
    // In a time of a tick or two, a coarse clock shows no load or too much, and the curve is not straight.
    const bool is_resolved = usage.seconds >= least_own_seconds_;
    return {.watts = model_.watts_at(own_load(is_resolved ? usage : recent_) + others_load)};
  }

  std::string explain(int /*error*/) const override { return {}; }

 private:
  struct CpuUsage {
    double seconds = 0;
    double own_cpu_seconds = 0;
    double busy_seconds = 0;
    double idle_seconds = 0;
  };

  double own_load(const CpuUsage& usage) const { return usage.own_cpu_seconds / (usage.seconds * threads_); }

  void remember(const CpuUsage& usage) {
    const double kept = std::exp(-usage.seconds / memory_seconds_) * memory_seconds_ /
                        std::max(memory_seconds_, recent_.seconds);
    recent_ = {kept * recent_.seconds + usage.seconds, kept * recent_.own_cpu_seconds + usage.own_cpu_seconds,
               kept * recent_.busy_seconds + usage.busy_seconds,
               kept * recent_.idle_seconds + usage.idle_seconds};
  }

  /// The machine's CPU time moves in ticks, so other processes' load is averaged over about this long.
  const double memory_seconds_ = 3 * os::seconds_per_clock_tick();
  const double least_own_seconds_ = os::to_seconds(os::resolved_by_cpu_clock_ns(0));
  domain::PowerModel model_;
  int threads_;
  CpuTimeReader reader_;
  CpuTime machine_;
  std::int64_t read_ns_ = os::monotonic_ns();
  std::int64_t own_cpu_ns_ = os::process_cpu_ns();
  CpuUsage recent_;
};

}  // namespace

Finding find_estimate(const Settings& settings) {
  const CpuInfo cpu = read_cpu_info(settings);
  const domain::PowerModel model = make_power_model(settings, cpu);
  Finding finding{.warnings = model.warnings};
  finding.warnings.push_back({domain::estimate_code, "the CPU's energy is estimated (the truth is likely " +
                                                         text::exact(model.range_factors->low) + " to " +
                                                         text::exact(model.range_factors->high) +
                                                         " times this); `joules doctor` says why"});
  if (!CpuTimeReader(settings).read()) {
    finding.warnings.push_back(
        {"no_machine_load",
         settings.proc_path("stat") + " cannot be read: the estimate sees only this process's load"});
  }
  finding.sensors.push_back(std::make_unique<Estimate>(settings, cpu, model));
  return finding;
}

}  // namespace joules::source
