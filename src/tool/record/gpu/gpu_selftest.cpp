#include "record/gpu/gpu_selftest.hpp"

#include <future>
#include <numeric>
#include <random>

#include "os/system.hpp"
#include "profile/gpu_profile.hpp"
#include "record/gpu/selftest_kernels.hpp"
#include "record/gpu/step_finder.hpp"
#include "source/gpu/nvml.hpp"
#include "stats/moments.hpp"
#include "text/number.hpp"
#include "text/strings.hpp"

namespace joules::record {
namespace {

using selftest::GpuLoad;
using selftest::GpuReading;

constexpr std::size_t hungriest_gpu_kernel = 0;
constexpr double gpu_call_seconds = 0.003;
// The shares of the whole time that one load takes, and the least in which it shows four steps.
constexpr double load_time_share = 0.04;
constexpr double gpu_mixed_time_share = 0.16;
constexpr double least_load_seconds = 0.7;
// A load is judged only from here on, when the power and its reading have followed.
constexpr double settling_seconds = 0.25;
// The square load beats with the steps once in 25 of them.
constexpr double square_period_in_steps = 1.04;
constexpr double least_square_seconds = 2.9;
constexpr std::int64_t usual_poll_ns = 4'000'000;
constexpr std::int64_t eager_poll_ns = 1'000'000;

double decile_range(const std::vector<double>& values) {
  return values.empty() ? NAN : stats::percentile(values, 0.9) - stats::percentile(values, 0.1);
}

// The readings at which the counter had just moved.
std::vector<GpuReading> counter_steps(const std::vector<GpuReading>& readings) {
  std::vector<GpuReading> steps;
  for (std::size_t i = 1; i < readings.size(); ++i) {
    if (readings[i].counter_joules != readings[i - 1].counter_joules) steps.push_back(readings[i]);
  }
  return steps;
}

double watts_between(const GpuReading& from, const GpuReading& to) {
  return (to.counter_joules - from.counter_joules) / (to.seconds - from.seconds);
}

GpuLoad judge_load(std::vector<GpuReading> readings) {
  GpuLoad load{std::move(readings)};
  std::vector<GpuReading> steps = counter_steps(load.readings);
  std::erase_if(steps, [](const GpuReading& step) { return step.seconds < settling_seconds; });
  if (steps.size() < 2) throw Error("its energy counter stood still; see `joules doctor`");
  std::vector<double> counter_watts;
  std::vector<double> gauge_watts;
  for (auto from = steps.begin(), to = from; to != steps.end(); ++to) {
    if (to->seconds - from->seconds < 0.9 * domain::nvidia_gpu.step_seconds) continue;
    counter_watts.push_back(watts_between(*std::exchange(from, to), *to));
    gauge_watts.push_back(to->gauge_watts);
  }
  double gauge_joules = 0;
  for (std::size_t i = 1; i < load.readings.size(); ++i) {
    const GpuReading& from = load.readings[i - 1];
    if (from.seconds >= steps.front().seconds && from.seconds < steps.back().seconds)
      gauge_joules += from.gauge_watts * (load.readings[i].seconds - from.seconds);
  }
  load.counter_watts = watts_between(steps.front(), steps.back());
  load.gauge_watts = gauge_joules / (steps.back().seconds - steps.front().seconds);
  load.counter_swing_watts = decile_range(counter_watts);
  load.gauge_swing_watts = decile_range(gauge_watts);
  return load;
}

class GpuBench {
 public:
  explicit GpuBench(const source::Channel& gpu)
      : kernels(gpu.uuid),
        sensors_(source::open_nvidia_gpu(
            source::load_nvml(),
            static_cast<unsigned>(
                text::parse_unsigned(gpu.name.substr(domain::nvidia_gpu.stem.size())).value()))) {
    if (text::contains(kernels.model(), "GH200"))
      throw Error("its energy counter covers the whole module, including the CPU");
    if (const std::string& problem = sensors_.counter->channel.problem; !problem.empty())
      throw Error("it has no energy counter (" + problem + "), which GPUs have from Volta on");
  }

  /// Repeats `work` for that long, while another thread reads the sensor. With `poll_ns` of 0, that thread
  /// looks only for one step at each end.
  GpuLoad watch(double seconds, std::int64_t poll_ns, const std::function<void()>& work) {
    const std::int64_t start_ns = os::monotonic_ns();
    auto reader = std::async(std::launch::async, [&] {
      std::vector<GpuReading> readings;
      if (poll_ns > 0) {
        poll(start_ns, seconds, poll_ns, false, readings);
        return readings;
      }
      for (const double from_seconds : {settling_seconds, seconds - 2 * domain::nvidia_gpu.step_seconds}) {
        os::sleep_real_ns(start_ns + os::to_ns(from_seconds) - os::monotonic_ns());
        poll(start_ns, seconds, eager_poll_ns, true, readings);
      }
      return readings;
    });
    while (reader.wait_for(std::chrono::seconds(0)) != std::future_status::ready) work();
    return judge_load(reader.get());
  }

  GpuLoad watch_kernel(std::size_t kernel, double seconds, std::int64_t poll_ns = usual_poll_ns) {
    return watch(seconds, poll_ns, [&] { kernels.run(kernel, 5 * gpu_call_seconds); });
  }

  /// Finds the steps as a profile does, until one has ended after `end_ns`.
  std::vector<attribute::SensorStep> time_steps(const std::atomic<std::int64_t>& end_ns) const {
    StepFinder finder(os::monotonic_ns(), read(0).counter_joules, false);
    std::vector<attribute::SensorStep> steps;
    while (steps.empty() || steps.back().end_ns < end_ns) {
      os::sleep_real_ns(finder.due_ns() - os::monotonic_ns());
      const GpuReading reading = read(0);
      if (const auto step = finder.add(os::to_ns(reading.seconds), reading.counter_joules))
        steps.push_back(*step);
    }
    return steps;
  }

  GpuKernels kernels;

 private:
  GpuReading read(std::int64_t start_ns) const {
    const std::int64_t now_ns = os::monotonic_ns();
    const source::Reading energy = sensors_.counter->read(now_ns);
    if (energy.error != 0) throw Error("its counter failed: " + sensors_.counter->explain(energy.error));
    const source::Reading power = sensors_.gauge->read(now_ns);
    return {os::to_seconds(now_ns - start_ns),
            static_cast<double>(energy.count) * sensors_.counter->channel.joules_per_count,
            power.error == 0 ? power.watts : NAN};
  }

  void poll(std::int64_t start_ns, double seconds, std::int64_t poll_ns, bool stops_at_a_step,
            std::vector<GpuReading>& readings) const {
    GpuReading before = read(start_ns);
    if (readings.empty()) readings.push_back(before);
    while (before.seconds < seconds) {
      os::sleep_real_ns(poll_ns);
      const GpuReading now = read(start_ns);
      const bool has_stepped = now.counter_joules != before.counter_joules;
      if (has_stepped || (!stops_at_a_step && std::abs(now.gauge_watts - before.gauge_watts) > 0))
        readings.push_back(now);
      if (has_stepped && stops_at_a_step) return;
      before = now;
    }
  }

  source::GpuSensors sensors_;
};

// Each mix comes three times, with the kernels' parts passed round, so that all run equally long.
void run_changing_mixes(GpuKernels& kernels, double seconds, attribute::KernelBinner& binner) {
  constexpr std::size_t calls_in_a_mix = 130;
  std::minstd_rand random(1);
  for (const std::int64_t end_ns = os::monotonic_ns() + os::to_ns(seconds); os::monotonic_ns() < end_ns;) {
    std::discrete_distribution<std::uint32_t> draw({0.1, 1.0 + static_cast<double>(random() % 4), 6});
    std::vector<std::uint32_t> calls(calls_in_a_mix);
    std::generate(calls.begin(), calls.end(), [&] { return draw(random); });
    for (std::uint32_t turn = 0; turn < selftest::kernel_count; ++turn) {
      for (const std::uint32_t call : calls) {
        const std::uint32_t kernel = (call + turn) % selftest::kernel_count;
        const std::int64_t start_ns = os::monotonic_ns();
        kernels.run(kernel, gpu_call_seconds);
        binner.add({start_ns, os::monotonic_ns(), kernel});
      }
    }
  }
}

selftest::Mix profile_gpu_mix(GpuBench& bench, double seconds, double rest_watts) {
  std::atomic<std::int64_t> end_ns = INT64_MAX;
  attribute::KernelBinner binner;
  // The last load's energy must not be in the first step.
  os::sleep_real_ns(os::to_ns(settling_seconds));
  auto steps = std::async(std::launch::async, [&] { return bench.time_steps(end_ns); });
  try {
    run_changing_mixes(bench.kernels, seconds, binner);
  } catch (const Error&) {
    end_ns = 0;
    throw;
  }
  end_ns = os::monotonic_ns();

  profile::GpuProfile gpu{.pools = {{.start_watts = rest_watts}}};
  for (const attribute::SensorStep& step : steps.get()) gpu.pools[0].windows.push_back(binner.close(step));
  const auto& names = selftest::gpu_kernel_names;
  for (const char* name : names) gpu.kernels.calls.add_lone_site({.name = name});
  gpu.set_costs({});
  selftest::Mix mix{.call_seconds = gpu_call_seconds};
  for (const profile::GpuRow& row : gpu.rows()) {
    if (!row.is_kernel) continue;
    const std::size_t kernel = std::find(names.begin(), names.end(), row.name) - names.begin();
    mix.joules.at(kernel) = row.joules;
    mix.margin_joules.at(kernel) = row.margin_joules;
    mix.seconds.at(kernel) = row.seconds;
    mix.is_resolved.at(kernel) = row.power == profile::Power::resolved;
  }
  return mix;
}

}  // namespace

selftest::GpuResult run_gpu_selftest(const source::Channel& gpu, double seconds,
                                     const std::function<void(const std::string&)>& on_next_step) {
  GpuBench bench(gpu);
  selftest::GpuResult result;
  result.domain = gpu.name;
  result.model = bench.kernels.model();
  const double load_seconds = std::max(load_time_share * seconds, least_load_seconds);
  on_next_step("the GPU at rest");
  result.rest = bench.watch(load_seconds, usual_poll_ns, [] { os::sleep_real_ns(usual_poll_ns); });

  // The second round runs backwards, so that a GPU that is warming up favours no kernel.
  const auto run_alone = [&](std::size_t round, std::size_t kernel) {
    on_next_step(std::string("the GPU's ") + selftest::gpu_kernel_names.at(kernel) + " kernel");
    result.steady = bench.watch_kernel(kernel, load_seconds);
    result.rounds_watts.at(round).at(kernel) = result.steady.counter_watts;
  };
  for (std::size_t kernel = 0; kernel < selftest::kernel_count; ++kernel) run_alone(0, kernel);
  for (std::size_t kernel = selftest::kernel_count; kernel-- > hungriest_gpu_kernel;) run_alone(1, kernel);

  on_next_step("whether polling changes the GPU's counter");
  result.polled = bench.watch_kernel(hungriest_gpu_kernel, load_seconds, eager_poll_ns);
  result.unpolled = bench.watch_kernel(hungriest_gpu_kernel, load_seconds, 0);
  const std::vector<GpuReading> steps = counter_steps(result.polled.readings);
  std::vector<double> gaps_seconds;
  for (std::size_t i = 1; i < steps.size(); ++i)
    gaps_seconds.push_back(steps[i].seconds - steps[i - 1].seconds);
  result.steps = selftest::CounterSteps::of(gaps_seconds);

  on_next_step("the GPU under an on/off (square) load");
  const double step_seconds = result.steps.step_seconds;
  result.square_period_seconds = square_period_in_steps * step_seconds *
                                 std::max(1.0, std::round(domain::nvidia_gpu.step_seconds / step_seconds));
  const std::int64_t period_ns = os::to_ns(result.square_period_seconds);
  result.square = bench.watch(std::max(2 * load_seconds, least_square_seconds), usual_poll_ns, [&] {
    os::sleep_real_ns(period_ns - os::monotonic_ns() % period_ns);
    bench.kernels.run(hungriest_gpu_kernel, result.square_period_seconds / 2);
  });
  if (!result.kernels_differ()) return result;

  on_next_step("the GPU's kernels mixed");
  result.mixes = {
      profile_gpu_mix(bench, std::max(gpu_mixed_time_share * seconds, 3.0), result.rest.counter_watts)};
  return result;
}

}  // namespace joules::record
