#include "record/profiler.hpp"

#include <algorithm>

#include <unistd.h>

#include "os/system.hpp"
#include "process/proc.hpp"
#include "process/process_tree.hpp"
#include "profile/doubt.hpp"
#include "sample/perf_plan.hpp"
#include "text/encoding.hpp"
#include "text/number.hpp"
#include "text/strings.hpp"
#include "text/units.hpp"

namespace joules::record {
namespace {

constexpr std::int64_t tick_ns = 10'000'000;
// With fewer samples in a window, where each one fell would say more than the power does.
constexpr std::int64_t least_samples_in_a_window = 5;
constexpr const char* way_into_go = "build it with `go build -ldflags=-linkmode=external`";

std::string find_on_path(const std::string& program) {
  if (text::contains(program, "/")) return program;
  const std::string folders = os::environment("PATH").value_or("");
  for (const std::string_view folder : text::split(folders, ':')) {
    std::string path = std::string(folder.empty() ? "." : folder) + "/" + program;
    if (os::status(path)) return path;
  }
  return program;
}

// A reading shows the energy up to the counter's last step, or, for a slow one, up to the last poll.
std::int64_t counter_lag_ns(const meter::Machine& machine) {
  const auto sensor = machine.find_readable([](const source::Channel& channel) {
    return channel.in_total && domain::pool_of(channel.kind) == domain::Pool::cpu;
  });
  return sensor ? std::min(os::to_ns(machine.channel(*sensor).resolution_seconds), tick_ns) / 2 : 0;
}

domain::Warning dropped_programs_warning(const std::set<std::string>& programs) {
  const std::size_t others = programs.size() - 1;
  return {"unsampled_program",
          text::quoted(*programs.begin()) + (others > 0 ? " and " + std::to_string(others) + " more" : "") +
              " could not be sampled: the kernel drops perf's events when a set-id or unreadable program "
              "starts, so it and its children are counted under other processes; profile a readable copy "
              "without the set-id bit, or attach to it with `sudo joules profile --pid`"};
}

domain::Warning short_threads_warning(const profile::Profile& profile, std::int64_t ended_threads) {
  // Each thread has about one and a half periods in doubt, so this rate leaves them 4 % of the time.
  const double rate_hz = 37.5 * static_cast<double>(ended_threads) / profile.total.cpu_seconds;
  const double at_least_twice_hz = std::max(rate_hz, 2 / os::to_seconds(profile.sampling.period_ns));
  const double named_hz = std::min(max_frequency_hz, 1000 * std::ceil(at_least_twice_hz / 1000));
  return {"short_threads",
          "short threads and processes escape the samples: each is first seen " +
              text::seconds(os::to_seconds(profile.sampling.period_ns)) + " after its start, so " +
              text::percent(profile::unseen_share(profile.sampling, profile.total.cpu_seconds)) +
              " of the time could belong to any function, and every ± includes that; " +
              (rate_hz <= max_frequency_hz
                   ? "-F " + text::fixed(named_hz, 0) + " would see them"
                   : "-F " + text::fixed(named_hz, 0) +
                         " would see more, and `--sampler signal` sees threads from their start")};
}

void add_sampling_warnings(const profile::Sampling& sampling, const std::string& why_cut, bool has_moved,
                           domain::Warnings& warnings) {
  const auto share = [&](std::uint64_t count) {
    return text::percent(static_cast<double>(count) / static_cast<double>(sampling.total + sampling.lost));
  };
  if (sampling.total == 0)
    warnings.push_back(
        {"no_samples",
         "no sample was taken, so no function can be named; the program may have used too little CPU time"});
  if (100 * sampling.lost > sampling.total)
    warnings.push_back(
        {"lost_samples", share(sampling.lost) +
                             " of the samples were lost, and their time is listed under [unsampled]; " +
                             (has_moved ? "start Joules on all the CPUs to which the program binds itself"
                                        : "lower -F, or raise `ulimit -l`")});
  if (100 * sampling.truncated > sampling.total) {
    warnings.push_back({"truncated_stacks", share(sampling.truncated) +
                                                " of the stacks are cut short, so their outer callers are "
                                                "missing and they are listed under [truncated]: " +
                                                why_cut});
  }
}

}  // namespace

Profiler::Profiler(const Setup& setup, ProfileOptions options, Sinks sinks)
    : Recorder(setup, std::move(sinks)), options_(std::move(options)) {
  if (options_.asks_debuginfod) options_.debug_folders.push_back(unwind::debuginfod_cache());
  if (attached_.empty()) {
    launch();
  } else {
    attach();
  }
}

void Profiler::attach() {
  if (options_.traces_gpu_kernels) {
    throw Error(
        "CUDA takes a tracer only when it starts, so --gpu-kernels cannot be used with --pid; start the "
        "program under Joules: `joules profile --gpu-kernels -- " +
        text::printable(text::shell_command(attached_.front().arguments)) + "`");
  }
  const sample::PerfAccess access = sample::probe_perf();
  if (access.error != 0 || options_.sampler == "signal") {
    throw Error("cannot attach without perf" + (access.error != 0 ? ": " + access.reason() : "") +
                "; start the program under Joules instead: `joules profile -- " +
                text::printable(text::shell_command(attached_.front().arguments)) +
                "`, or try `sudo joules profile --pid " + std::to_string(attached_.front().pid) +
                "`; `joules run --pid` needs no perf");
  }
  sampler_ = sample::attach_perf(setup_.options.pids, options_.frequency_hz, access);
  attached_clock_.emplace(setup_.options.pids);
  if (options_.command.empty()) return;
  process::Launch driver{.arguments = options_.command, .user = setup_.options.user};
  work_file_.emplace(driver);
  child_.emplace(driver);
}

void Profiler::launch() {
  const sample::PerfAccess access = sample::probe_perf();
  if (access.error != 0 && options_.sampler == "perf")
    throw Error(access.reason() + "; leave out --sampler, or see `joules doctor`");
  if (access.error != 0 && options_.sampler.empty()) fallback_reason_ = access.reason();

  process::Launch launch{.arguments = options_.command, .user = setup_.options.user};
  work_file_.emplace(launch);
  if (options_.names_generated_code) jit_.emplace(launch);
  if (options_.traces_gpu_kernels) gpu_tracing_.emplace(setup_.machine, launch);
  if (!options_.traces_gpu_kernels) gpu_hint_.emplace(*setup_.machine);
  if (access.error == 0 && options_.sampler != "signal") {
    try {
      const int pid = child_.emplace(launch).pid();
      sampler_ = sample::start_perf_at_exec(pid, options_.command.front(), options_.frequency_hz, access);
      return;
    } catch (const sample::NoLockedMemory&) {
      if (options_.sampler == "perf") throw;
      child_.reset();
      fallback_reason_ = sample::NoLockedMemory::reason;
    }
  }
  if (launch.user) {
    throw Error(
        "the signal sampler cannot follow a command of another user; leave out sudo, which it does not need, "
        "or --as-caller");
  }
  const std::string program = find_on_path(options_.command.front());
  is_pure_go_ = unwind::is_pure_go_program(program);
  if (unwind::is_static_program(program)) {
    throw Error(text::quoted(options_.command.front()) +
                " is linked statically, so the signal sampler cannot enter it; " +
                (is_pure_go_ ? way_into_go : "link it dynamically") + ", or use perf: `" +
                (fallback_reason_.empty() && access.error == 0 ? "" : "sudo ") + "joules profile -- " +
                text::printable(text::shell_command(options_.command)) + "`");
  }
  sampler_ = sample::start_signal_sampler(
      os::to_ns(1 / options_.frequency_hz.value_or(sample::usual_frequency_hz)), launch.environment);
  child_.emplace(launch);
}

void Profiler::start(std::int64_t start_ns) {
  if (attached_clock_) attached_clock_->advance();
  if (gpu_tracing_) gpu_tracing_->start(start_ns);
  pipeline_->start(start_ns);
}

void Profiler::add(Reading reading) {
  if (attached_clock_ && reading.so_far) reading.clocked = attached_clock_->advance();
  pipeline_->add(std::move(reading));
}

bool Profiler::wait_until(std::int64_t deadline_ns) {
  const bool was_woken = process::SignalScope::sleep_until(deadline_ns);
  if (!child_ && process::SignalScope::received() != 0) return false;
  if (!was_woken && deadline_ns < next_liveness_check_ns_) return true;
  if (child_) end_ = child_->wait_until(0);
  if (end_ && gpu_tracing_) gpu_tracing_->await_last_step();
  const bool is_running = child_ ? !end_ : is_still_attached();
  if (is_running) next_liveness_check_ns_ = deadline_ns + 5 * tick_ns;
  return is_running;
}

std::int64_t Profiler::choose_window_ns() const {
  // By time, each second is divided as a whole, as JoularJX does it.
  if (options_.attribution == profile::Attribution::time) return os::second_ns;
  // An estimate has nothing finer to tell, and reads /proc/stat each time.
  const std::int64_t shortest_ns = setup_.machine->context().estimate ? 5 * tick_ns : tick_ns;
  return std::clamp(least_samples_in_a_window * pipeline_->period_ns(), shortest_ns, os::second_ns);
}

profile::Recording Profiler::run() {
  const bool is_estimated = setup_.machine->context().estimate.has_value();
  profile::Profile profile{
      .sampling = {.sampler = sampler_->name(), .period_ns = sampler_->period_ns(), .has_noise_draws = true},
      .attribution = is_estimated ? profile::Attribution::time : options_.attribution,
      .filters = options_.filters};
  RecordingBuilder& builder = begin(options_.command, std::move(profile));
  list_first_processes(::getpid());
  if (gpu_tracing_) {
    profile::GpuProfile& gpu = builder.recording().gpu.emplace();
    gpu.kernels.attribution = options_.attribution;
    gpu.kernels.filters = options_.filters;
    gpu_builder_.emplace(*gpu_tracing_, gpu, options_.debug_folders);
    gpu_tracing_->open();
  }
  profile_builder_.emplace(builder, options_.debug_folders, counter_lag_ns(*setup_.machine),
                           gpu_builder_ ? &*gpu_builder_ : nullptr);
  if (options_.names_generated_code) profile_builder_->unwinder().generated().ask_jvms();
  pipeline_.emplace(*sampler_, *profile_builder_, !options_.frequency_hz, jit_ ? &*jit_ : nullptr);
  profile::Recording recording = record({.window_ns = [&] { return choose_window_ns(); },
                                         .retry_ns = tick_ns,
                                         .longest_wait_ns = 5 * tick_ns,
                                         .delay_seconds = options_.delay_seconds,
                                         .duration_seconds = options_.duration_seconds});
  add_warnings(recording);
  if (options_.asks_debuginfod) add_late_names(recording);
  // The debug information is let go before the results need memory of their own.
  pipeline_.reset();
  profile_builder_.reset();
  gpu_builder_.reset();
  gpu_tracing_.reset();
  builder_.reset();
  if (recording.gpu) recording.gpu->set_costs(recording.run);
  return recording;
}

void Profiler::add_late_names(profile::Recording& recording) {
  // A signal may have been what ended the measurement.
  const auto is_wanted = [before = process::SignalScope::received()] {
    return process::SignalScope::received() == before;
  };
  profile_builder_->rename(recording, profile_builder_->unwinder().ask_debuginfod(is_wanted));
}

void Profiler::add_warnings(profile::Recording& recording) {
  profile::Run& run = recording.run;
  const profile::Sampling& sampling = recording.profile->sampling;
  const double unsampled_seconds = os::to_seconds(profile_builder_->unsampled_ns());
  if (run.context().estimate)
    run.warnings.push_back({domain::time_shares_code,
                            "the estimate is based on CPU time alone, so the functions' joules are time "
                            "shares: they show where the time goes, not which function draws more power"});
  const double unseen_seconds = end_ && attached_.empty() && options_.delay_seconds == 0
                                    ? std::max(0.0, end_->cpu_seconds - run.program_cpu_seconds)
                                    : 0;
  const bool has_dropped = !pipeline_->dropped_programs().empty();
  if (has_dropped) run.warnings.push_back(dropped_programs_warning(pipeline_->dropped_programs()));
  if (unseen_seconds + unsampled_seconds > 0.05 + 0.1 * run.program_cpu_seconds) {
    run.warnings.push_back(
        {"unsampled_time",
         "some CPU time was not sampled: " + text::seconds(unsampled_seconds) +
             " is listed under [unsampled], and " + text::seconds(unseen_seconds) +
             " is counted under other processes" +
             (is_pure_go_ ? std::string("; pure Go escapes the signal sampler, so ") + way_into_go
              : sampling.sampler == "signal"
                  ? "; short processes escape the signal sampler, as do children that are "
                    "static or set-id, run as another user or have a cleared environment"
                  : "")});
  }
  if (!has_dropped && profile::unseen_share(sampling, run.program_cpu_seconds) > 0)
    run.warnings.push_back(short_threads_warning(*recording.profile, profile_builder_->ended_threads()));
  if (end_ && attached_.empty()) process::warn_of_survivors(pipeline_->process_ids(), run.warnings);
  const LanguageAdvice advice{profile_builder_->languages(), options_.names_generated_code,
                              attached_.empty() ? 0 : attached_.front().pid};
  add_sampling_warnings(sampling,
                        pipeline_->fell_behind() ? "unwinding fell behind; lower -F" : advice.why_cut(),
                        sampler_->has_followed_to_other_cpus(), run.warnings);
  domain::append(run.warnings,
                 advice.warnings(*recording.profile, profile_builder_->unwinder().generated().fault()));
  if (gpu_tracing_) domain::append(run.warnings, gpu_tracing_->warnings());
  if (gpu_hint_) domain::append(run.warnings, gpu_hint_->warnings(run));
  if (run.has_failed() && sampler_->uses_up_locked_memory()) {
    run.warnings.push_back(
        {"locked_memory",
         "perf's buffers took all that `ulimit -l` allows; if the program failed to set up "
         "io_uring, raise that limit, or use `--sampler signal`"});
  }
}

int Profiler::wait_for_exit_status() {
  sampler_.reset();
  return child_ ? child_->wait().exit_status : 0;
}

}  // namespace joules::record
