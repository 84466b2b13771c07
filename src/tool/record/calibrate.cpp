#include <algorithm>
#include <atomic>
#include <cmath>
#include <random>
#include <thread>

#include "domain/measurement.hpp"
#include "os/system.hpp"
#include "record/machine.hpp"
#include "record/preparation.hpp"
#include "text/units.hpp"

namespace joules::record {
namespace {

constexpr std::int64_t duty_period_ns = 50'000'000;
constexpr double least_load_step = 0.005;

// Branches, arithmetic and cache traffic, as in ordinary programs: a bare spin draws too little, and vector
// code too much.
void keep_busy(const std::atomic<bool>& is_over, double duty) {
  std::vector<double> values(1 << 15);
  std::minstd_rand random(1);
  std::size_t at = 0;
  constexpr std::size_t chunk = 512;
  for (std::int64_t period_start_ns = os::monotonic_ns(); !is_over; period_start_ns += duty_period_ns) {
    for (; os::monotonic_ns() < period_start_ns + static_cast<std::int64_t>(duty * duty_period_ns);
         at = (at + chunk) % values.size()) {
      std::generate_n(&values[at], chunk, [&] { return std::sqrt(static_cast<double>(random())); });
      std::sort(&values[at], &values[at] + chunk);
    }
    os::sleep_ns(period_start_ns + duty_period_ns - os::monotonic_ns());
  }
}

class Load {
 public:
  Load() = default;
  Load(const Load&) = delete;
  Load& operator=(const Load&) = delete;
  ~Load() {
    is_over_ = true;
    for (std::thread& thread : threads_) thread.join();
  }
  void add_thread(double duty) { threads_.emplace_back(keep_busy, std::cref(is_over_), duty); }

 private:
  std::atomic<bool> is_over_{false};
  std::vector<std::thread> threads_;
};

domain::CurvePoint measure_load(const Setup& setup, double busy_cpus, double seconds) {
  Load load;
  for (int thread = 0; thread < busy_cpus; ++thread) load.add_thread(std::min(1.0, busy_cpus - thread));
  os::sleep_ns(os::to_ns(seconds / 4));  // clocks settle
  const std::int64_t cpu_before_ns = os::process_cpu_ns();
  const SteadyPower power = watch_power(setup.machine, seconds);
  const double own_cpus = os::to_seconds(os::process_cpu_ns() - cpu_before_ns) / power.measurement.seconds();
  if (const Quality quality = domain::pool_in(power.measurement, domain::Pool::cpu).quality();
      quality != Quality::measured) {
    throw Error(std::string("cannot calibrate: CPU energy was ") + to_string(quality) +
                " under load; see `joules doctor`");
  }
  return {std::max(own_cpus, power.busy_cpus) / setup.machine->context().cpu.threads, power.cpu_watts.mean()};
}

// The curve must start at load 0 and end at 1, which the measured loads only come near.
void close_curve(std::vector<domain::CurvePoint>& curve, domain::Warnings& warnings) {
  if (curve.size() < 2 || curve.front().load > 0.5)
    throw Error("cannot calibrate: other processes keep the machine busy; close them and run again");
  const auto extend = [](domain::CurvePoint& end, const domain::CurvePoint& inner, double load) {
    end = {load, std::max(0.5 * end.watts,
                          std::lerp(inner.watts, end.watts, (load - inner.load) / (end.load - inner.load)))};
  };
  if (curve.front().load > 0.05)
    warnings.push_back(
        {"busy_at_rest",
         "the machine was " + text::percent(curve.front().load) +
             " busy at rest, so idle power is extrapolated; close other programs and run again"});
  if (curve.back().load < 0.9)
    warnings.push_back(
        {"low_load", "the load reached only " + text::percent(curve.back().load) +
                         ", so the top of the curve is extrapolated; run where Joules may use every CPU"});
  if (curve.front().load > 0.05) extend(curve.front(), curve.back(), 0);
  if (curve.back().load < 0.9) extend(curve.back(), curve.front(), 1);
  curve.front().load = 0;
  curve.back().load = 1;
}

}  // namespace

source::CalibrationResult calibrate(double seconds_per_load,
                                    const std::function<void(double)>& on_next_load) {
  const Setup setup = prepare({.require_measured = true});
  source::CalibrationResult result{.context = setup.machine->context()};
  const source::CpuInfo& cpu = result.context.cpu;
  result.calibration = {.cpu = cpu.name, .sockets = cpu.sockets, .threads = cpu.threads};

  std::vector<double> loads = {0, 0.1, 0.25, 0.5, 0.75, 1};
  if (cpu.threads > 12)
    loads.insert(loads.begin() + 1, 1.0 / cpu.threads);  // the first busy core costs the most
  std::vector<domain::CurvePoint>& curve = result.calibration.curve;
  for (const double load : loads) {
    on_next_load(load);
    const domain::CurvePoint point = measure_load(setup, load * cpu.threads, seconds_per_load);
    if (curve.empty() || std::min(point.load, 1.0) >= curve.back().load + least_load_step)
      curve.push_back(point);
  }
  close_curve(curve, result.warnings);
  return result;
}

}  // namespace joules::record
