#include "record/recorder.hpp"

#include <utility>

#include "meter/launcher.hpp"
#include "meter/window_reader.hpp"
#include "os/system.hpp"
#include "text/strings.hpp"

namespace joules::record {
namespace {

constexpr std::size_t most_named_others = 5;

// A GPU's query takes milliseconds, and only a sink can use its power over time.
meter::Machine::Moment moment_for(const Sinks& sinks) {
  return sinks.empty() ? meter::Machine::Moment::cpu_only : meter::Machine::Moment::midway;
}

// Reading this clock is a system call, which a schedule without rests can do without.
std::int64_t work_clock_ns(const Schedule& schedule) {
  return schedule.rest_per_unit_of_work > 0 ? os::process_cpu_ns() : 0;
}

}  // namespace

Recorder::Recorder(const Setup& setup, Sinks sinks) : setup_(setup), sinks_(std::move(sinks)) {
  for (const int pid : setup.options.pids) attached_.push_back(process::identify(pid));
}

RecordingBuilder& Recorder::begin(const std::vector<std::string>& command,
                                  std::optional<profile::Profile> profile) {
  profile::Recording recording{
      .run = {.command = command}, .pid = child_ ? child_->pid() : 0, .profile = std::move(profile)};
  for (const process::Stranger& process : attached_)
    recording.run.attached.push_back({process.pid, process.name});
  if (!attached_.empty()) {
    const process::Stranger& first = attached_.front();
    recording.pid = first.pid;
    recording.run.is_driven = !command.empty();
    if (command.empty())
      recording.run.command = first.arguments.empty() ? std::vector{first.name} : first.arguments;
  }
  recording.start_unix_ns = os::unix_ns();
  recording.domain_names = meter::readable_domain_names(*setup_.machine);
  recording.run.baseline = setup_.baseline;
  recording.run.work = setup_.options.work;
  recording.run.carbon_grams_per_kwh = setup_.options.carbon_grams_per_kwh;
  recording.run.warnings = setup_.warnings;
  return builder_.emplace(std::move(recording), setup_.machine->context(), sinks_);
}

void Recorder::list_first_processes(int own_pid) {
  const profile::Recording& recording = builder_->recording();
  const process::Stranger launched{recording.pid, own_pid, recording.run.program_name(),
                                   recording.run.command};
  TaskTracker& tasks = builder_->tasks();
  for (const process::Stranger& first : attached_.empty() ? std::vector{launched} : attached_) {
    tasks.set_name(first.pid, first.pid, first.name);
    tasks.describe(first.pid, first.parent, first.arguments);
    tasks.charge(first.pid, first.pid, 0);
  }
}

bool Recorder::is_still_attached() const {
  return process::SignalScope::received() == 0 &&
         !std::all_of(setup_.options.pids.begin(), setup_.options.pids.end(), process::is_gone);
}

// A rank's neighbours are the other ranks.
void Recorder::start_watching_others() {
  if (setup_.options.names_processes && !meter::find_rank()) neighbours_.emplace(setup_.options.pids);
}

void Recorder::watch_others(bool is_checkpoint, bool is_last) {
  if (neighbours_ && is_last) others_ = neighbours_->finish();
  if (neighbours_ && is_checkpoint && !is_last) neighbours_->look();
}

// Nothing tells their powers apart, so they share the others' energy by time.
void Recorder::name_others(bool has_seen_all, profile::Recording& recording) {
  std::vector<process::Stranger> others = std::move(others_);
  profile::Run& run = recording.run;
  for (const profile::Process& own : recording.tasks.processes)
    std::erase_if(others, [&](const process::Stranger& other) { return other.pid == own.pid; });
  // The command's own count of its time is exact, where the watch misses its last second.
  if (!run.is_driven || has_seen_all)
    std::erase_if(others, [](const process::Stranger& other) { return other.is_launched; });
  if (run.is_driven && has_seen_all && end_ && child_)
    others.push_back(
        {child_->pid(), 0, std::string(text::base_name(run.command.front())), {}, end_->cpu_seconds});
  double cpu_seconds = 0;
  for (const process::Stranger& other : others) cpu_seconds += other.cpu_seconds;
  cpu_seconds = std::max({cpu_seconds, builder_->other_cpu_seconds(), 1e-9});
  std::sort(others.begin(), others.end(),
            [](const auto& a, const auto& b) { return a.cpu_seconds > b.cpu_seconds; });
  others.resize(std::min(others.size(), most_named_others));
  for (const process::Stranger& other : others) {
    run.other_processes.push_back(
        {other.pid, other.name, other.cpu_seconds, run.ledger.other * other.cpu_seconds / cpu_seconds});
  }
}

void Recorder::complete(profile::Run& run, bool has_seen_all) const {
  if (end_) std::tie(run.exit_status, run.was_killed) = std::tie(end_->exit_status, end_->was_killed);
  if (work_file_ && std::isnan(run.work)) run.work = work_file_->read(run.warnings);
  if (child_ && !has_seen_all && !std::isnan(run.work)) {
    run.warnings.push_back({"partial_work",
                            "only a part of the command's run was measured, so the energy per unit is too "
                            "low if the work covers the whole run; leave out --delay and --duration, or give "
                            "the measured part's work with `joules report --work`"});
  }
  for (const profile::NamedProcess& named : run.attached) {
    if (!run.is_driven || !process::is_gone(named.pid)) continue;
    run.warnings.push_back(
        {"process_ended:" + std::to_string(named.pid),
         "process " + std::to_string(named.pid) + " (" + named.name +
             ") ended while the command ran; any process that replaced it is counted under other processes"});
  }
}

profile::Recording Recorder::record(const Schedule& schedule) {
  // A node's ranks all read at the same moments, so that their windows can be merged without blur.
  const auto aligned = [is_rank = meter::find_rank().has_value()](std::int64_t due_ns, std::int64_t grid_ns) {
    return is_rank ? (due_ns + grid_ns / 2) / grid_ns * grid_ns : due_ns;
  };
  std::optional<meter::WindowReader> reader;
  std::int64_t own_cpu_ns = 0;
  const auto start_reading = [&] {
    start_watching_others();
    start(reader.emplace(setup_.machine, attribute::least_block_seconds).start_ns());
    own_cpu_ns = os::process_cpu_ns();
  };
  const auto end_window = [&](bool is_checkpoint, bool is_last) {
    Reading reading{.window = reader->take(), .is_last = is_last};
    const std::int64_t cpu_ns = os::process_cpu_ns();
    reading.window.profiler_cpu_seconds = os::to_seconds(cpu_ns - std::exchange(own_cpu_ns, cpu_ns));
    reading.window.other_cpu_seconds -= reading.window.profiler_cpu_seconds;
    if (is_checkpoint) reading.so_far = reader->intervals().result();
    watch_others(is_checkpoint, is_last);
    add(std::move(reading));
  };

  if (schedule.delay_seconds == 0) start_reading();
  if (child_) child_->release();
  const std::int64_t begin_ns = os::monotonic_ns() + os::to_ns(schedule.delay_seconds);
  const std::int64_t end_ns = begin_ns + os::to_ns(std::min(schedule.duration_seconds, 1e9));
  std::int64_t due_ns = begin_ns + schedule.window_ns();
  std::int64_t checkpoint_ns = begin_ns + os::second_ns;
  for (std::int64_t now_ns = os::monotonic_ns();
       now_ns < end_ns &&
       wait_until(std::min({now_ns + schedule.longest_wait_ns, due_ns, reader ? end_ns : begin_ns}));) {
    now_ns = os::monotonic_ns();
    if (!reader && now_ns >= begin_ns) start_reading();
    if (now_ns >= due_ns) {
      const std::int64_t cpu_before_ns = work_clock_ns(schedule);
      const bool has_moved = reader->advance(moment_for(sinks_));
      const bool is_checkpoint = has_moved && now_ns >= checkpoint_ns;
      if (has_moved) end_window(is_checkpoint, false);
      if (is_checkpoint) checkpoint_ns += (1 + (now_ns - checkpoint_ns) / os::second_ns) * os::second_ns;
      const std::int64_t work_ns = work_clock_ns(schedule) - cpu_before_ns - os::cpu_clock_step_ns();
      const std::int64_t wait_ns = has_moved ? schedule.window_ns() : schedule.retry_ns;
      due_ns = aligned(now_ns + std::clamp(schedule.rest_per_unit_of_work * work_ns, wait_ns, os::second_ns),
                       wait_ns);
    }
  }
  const bool ended_during_delay = !reader;
  if (ended_during_delay) start_reading();
  reader->stop();
  end_window(true, true);

  profile::Recording recording = std::move(builder_->recording());
  const bool has_seen_all = end_ && schedule.delay_seconds == 0;
  name_others(has_seen_all, recording);
  profile::Run& run = recording.run;
  complete(run, has_seen_all);
  if (ended_during_delay)
    run.warnings.push_back({"ended_before_delay", "the program ended before --delay did"});
  return recording;
}

}  // namespace joules::record
