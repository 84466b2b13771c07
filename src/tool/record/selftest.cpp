#include "record/selftest.hpp"

#include <unistd.h>

#include <algorithm>
#include <utility>

#include "meter/window_reader.hpp"
#include "os/system.hpp"
#include "process/own_files.hpp"
#include "process/proc.hpp"
#include "profile/view.hpp"
#include "record/gpu/gpu_selftest.hpp"
#include "record/profiler.hpp"
#include "text/number.hpp"
#include "text/units.hpp"

namespace joules::record {
namespace {

using selftest::kernel_count;
using selftest::kernel_names;

constexpr std::array mixed_call_seconds = {20e-3, 2e-3, 200e-6, 20e-6};
// The shares of the whole time that one run takes. The rest goes to the counter and to idle power.
constexpr double alone_time_share = 0.03;
constexpr double mixed_time_share = 0.16;
constexpr std::size_t frugal_kernel = 2;

selftest::CounterSteps time_counter_steps(const std::shared_ptr<meter::Machine>& machine) {
  constexpr std::size_t least_steps = 4;
  meter::WindowReader reader(machine, INFINITY);
  std::vector<double> gaps_seconds;
  for (std::int64_t end_ns = 0; end_ns < os::second_ns / 2 || gaps_seconds.size() < least_steps;) {
    if (!reader.advance(meter::Machine::Moment::fast_only)) continue;
    const attribute::Window window = reader.take();
    // The first window starts somewhere inside a step.
    if (std::exchange(end_ns, window.end_ns) > 0) gaps_seconds.push_back(window.seconds());
  }
  return selftest::CounterSteps::of(gaps_seconds);
}

bool may_use_two_cpus() { return process::read_allowed_cpus(::getpid()).size() != 1; }

// One profile of the kernels' program, with its windows kept in memory.
class KernelRun final : Sink {
 public:
  KernelRun(const Setup& setup, std::vector<std::string> command) {
    ProfileOptions options{.command = std::move(command)};
    for (const char* name : kernel_names) options.filters.push_back(std::string("joules::selftest::") + name);
    recording = Profiler(setup, options, {this}).run();
    const profile::Run& run = recording.run;
    if (run.exit_status != 0) {
      throw Error("the self-test did not finish: its kernels ended with status " +
                  std::to_string(run.exit_status.value_or(0)) +
                  "; let it run to the end, with 300 MB of memory free");
    }
    if (run.program_quality() != Quality::measured) {
      throw Error(std::string("cannot test this machine: CPU energy was ") +
                  to_string(run.program_quality()) +
                  " under load; give a slow counter a longer --duration, or see `joules doctor`");
    }
  }

  /// The windows of the last `seconds`, less a tenth at the start, in which clocks settle, and the exit.
  std::span<const attribute::Window> steady_windows(double seconds) const {
    const auto from_the_end = [&](double share) {
      return std::partition_point(windows_.begin(), windows_.end(), [&](const attribute::Window& window) {
        return window.end_ns <= windows_.back().end_ns - os::to_ns(share * seconds);
      });
    };
    const auto first = from_the_end(0.9);
    return {first, std::max(from_the_end(0.1), first + 1)};
  }

  double steady_watts(double seconds) const {
    const std::span<const attribute::Window> windows = steady_windows(seconds);
    double joules = 0;
    for (const attribute::Window& window : windows) joules += window.joules;
    return joules / os::to_seconds(windows.back().end_ns - windows.front().start_ns);
  }

  selftest::Mix divide(double call_seconds) {
    recording.set_ledger(profile::replay(recording, [&](attribute::Attributor& attributor) {
      for (const attribute::Window& window : windows_) attributor.add(window);
    }));
    const profile::Profile& profile = *recording.profile;
    selftest::Mix mix{.call_seconds = call_seconds};
    for (const profile::FunctionCost& row : profile::View(profile, profile::Scope::app).functions()) {
      for (std::size_t kernel = 0; kernel < kernel_count; ++kernel) {
        if (!profile::matches_filter(profile.calls.label_of(row.function), profile.filters[kernel])) continue;
        mix.joules[kernel] = row.self.joules;
        mix.margin_joules[kernel] = row.margin_joules;
        mix.seconds[kernel] = row.self.cpu_seconds;
        mix.is_resolved[kernel] = row.power == profile::Power::resolved;
      }
    }
    return mix;
  }

  profile::Recording recording;

 private:
  void add(const profile::Recording& /*recording*/, const attribute::Window& window) override {
    windows_.push_back(window);
  }

  std::vector<attribute::Window> windows_;
};

void note_noise(std::span<const attribute::Window> windows, selftest::CpuResult& result) {
  stats::Moments watts;
  stats::Moments seconds;
  for (const attribute::Window& window : windows) {
    watts.add(window.joules / window.seconds());
    seconds.add(window.seconds());
  }
  result.noise = watts.standard_deviation() / watts.mean();
  result.window_seconds = seconds.mean();
}

void note_troubles(const profile::Run& run, domain::Warnings& warnings) {
  const auto add_once = [&](const domain::Warning& warning) {
    const auto is_alike = [&](const domain::Warning& other) { return other.code == warning.code; };
    if (std::none_of(warnings.begin(), warnings.end(), is_alike)) warnings.push_back(warning);
  };
  for (const domain::Warning& warning : run.warnings) add_once(warning);
  if (run.ledger.other > 0.2 * run.ledger.program)
    add_once({domain::busy_machine_code,
              "other processes ran beside the test kernels, so the figures are worse than on a quiet "
              "machine; close them and run again"});
}

using StepReport = std::function<void(const std::string&)>;

void test_cpu(double seconds, const StepReport& on_next_step, selftest::Result& whole) {
  on_next_step("idle power and the counter's steps");
  Setup setup = prepare({.baseline = true, .require_measured = true});
  const std::string program = process::find_own_file("joules-kernels", "the self-test");
  // The kernels are profiled as a user's program is by default, which is without a baseline.
  const std::optional<profile::Baseline> idle = std::exchange(setup.baseline, std::nullopt);
  selftest::CpuResult& result = whole.cpu.emplace();
  result.steps = time_counter_steps(setup.machine);
  result.idle_watts = idle ? idle->cpu_watts : NAN;

  const double alone_seconds = std::max(alone_time_share * seconds, 4 * result.steps.step_seconds);
  const auto run_alone = [&](std::size_t kernel, int threads) {
    on_next_step(std::string("the ") + kernel_names.at(kernel) + " kernel on " +
                 (threads == 1 ? "one thread" : "two threads"));
    KernelRun run(setup, {program, "alone", text::exact(alone_seconds), kernel_names.at(kernel),
                          std::to_string(threads)});
    note_troubles(run.recording.run, whole.warnings);
    whole.measurement = run.recording.run.measurement;
    result.sampler = run.recording.profile->sampling.sampler;
    if (threads == 1 && kernel == frugal_kernel) note_noise(run.steady_windows(alone_seconds), result);
    return run.steady_watts(alone_seconds);
  };
  // The second round runs backwards, so that a machine that is warming up favours no kernel.
  for (std::size_t kernel = 0; kernel < kernel_count; ++kernel)
    result.rounds_watts[0][kernel] = run_alone(kernel, 1);
  for (std::size_t kernel = kernel_count; kernel-- > 0;)
    result.rounds_watts[1][kernel] = run_alone(kernel, 1);
  if (may_use_two_cpus()) {
    const double one_core_watts = result.kernel_watts()[frugal_kernel];
    result.wake_watts = (one_core_watts - result.idle_watts) - (run_alone(frugal_kernel, 2) - one_core_watts);
  }
  if (!result.kernels_differ()) return;

  for (const double call_seconds : mixed_call_seconds) {
    on_next_step("the kernels mixed, in calls of " + text::seconds(call_seconds));
    KernelRun run(setup,
                  {program, "mixed", text::exact(mixed_time_share * seconds), text::exact(call_seconds)});
    note_troubles(run.recording.run, whole.warnings);
    result.mixes.push_back(run.divide(call_seconds));
  }
}

}  // namespace

// A machine in a cloud often has a GPU to test and no counter for its CPU, and a CPU's result is worth
// keeping if the GPU then fails.
selftest::Result run_selftest(double seconds, const StepReport& on_next_step) {
  const std::shared_ptr<meter::Machine> machine = prepare({}).machine;
  const std::vector<std::size_t> gpus = nvidia_sensors(*machine);
  selftest::Result result;
  if (gpus.empty() || (!machine->context().estimate && source::can_read_cpu(machine->discovery().sensors))) {
    test_cpu(seconds, on_next_step, result);
  } else {
    result.measurement = probe(machine);
    result.warnings.push_back(
        {"cpu_not_tested", "only the GPU was tested, since no CPU counter can be read; see `joules doctor`"});
  }
  if (gpus.empty()) return result;
  const source::Channel& gpu = machine->channel(gpus.front());
  try {
    result.gpu = run_gpu_selftest(gpu, seconds, on_next_step);
  } catch (const Error& error) {
    const std::string failure = gpu.name + " was not tested: " + error.what();
    if (!result.cpu) throw Error("no CPU counter can be read, and " + failure);
    result.warnings.push_back({"gpu_not_tested", failure});
  }
  if (gpus.size() > 1) {
    result.warnings.push_back(
        {"one_gpu_tested", "only the first of the GPUs is tested; choose another with CUDA_VISIBLE_DEVICES"});
  }
  return result;
}

}  // namespace joules::record
