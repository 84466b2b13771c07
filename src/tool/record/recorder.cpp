#include "record/recorder.hpp"

#include <utility>

#include "meter/launcher.hpp"
#include "meter/window_reader.hpp"
#include "os/system.hpp"

namespace joules::record {
namespace {

// A GPU's query takes milliseconds, and only a sink can use its power over time.
meter::Machine::Moment moment_for(const Sinks& sinks) {
  return sinks.empty() ? meter::Machine::Moment::cpu_only : meter::Machine::Moment::midway;
}

// Reading this clock is a system call, which a schedule without rests can do without.
std::int64_t work_clock_ns(const Schedule& schedule) {
  return schedule.rest_per_unit_of_work > 0 ? os::process_cpu_ns() : 0;
}

}  // namespace

RecordingBuilder& Recorder::begin(profile::Recording recording) {
  recording.start_unix_ns = os::unix_ns();
  recording.domain_names = meter::readable_domain_names(*setup_.machine);
  recording.run.baseline = setup_.baseline;
  recording.run.work = setup_.options.work;
  recording.run.carbon_grams_per_kwh = setup_.options.carbon_grams_per_kwh;
  recording.run.warnings = setup_.warnings;
  return builder_.emplace(std::move(recording), setup_.machine->context(), sinks_);
}

profile::Recording Recorder::record(const Schedule& schedule) {
  // A node's ranks all read at the same moments, so that their windows can be merged without blur.
  const auto aligned = [is_rank = meter::find_rank().has_value()](std::int64_t due_ns, std::int64_t grid_ns) {
    return is_rank ? (due_ns + grid_ns / 2) / grid_ns * grid_ns : due_ns;
  };
  std::optional<meter::WindowReader> reader;
  std::int64_t own_cpu_ns = 0;
  const auto start_reading = [&] {
    start(reader.emplace(setup_.machine, attribute::least_block_seconds).start_ns());
    own_cpu_ns = os::process_cpu_ns();
  };
  const auto end_window = [&](bool is_checkpoint, bool is_last) {
    Reading reading{.window = reader->take(), .is_last = is_last};
    const std::int64_t cpu_ns = os::process_cpu_ns();
    reading.window.profiler_cpu_seconds = os::to_seconds(cpu_ns - std::exchange(own_cpu_ns, cpu_ns));
    reading.window.other_cpu_seconds -= reading.window.profiler_cpu_seconds;
    if (is_checkpoint) reading.so_far = reader->intervals().result();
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
  profile::Run& run = recording.run;
  if (end_) std::tie(run.exit_status, run.was_killed) = std::tie(end_->exit_status, end_->was_killed);
  if (work_file_ && std::isnan(run.work)) run.work = work_file_->read(run.warnings);
  if (ended_during_delay)
    run.warnings.push_back({"ended_before_delay", "the program ended before --delay did"});
  return recording;
}

}  // namespace joules::record
