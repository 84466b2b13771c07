#pragma once

#include "process/child.hpp"
#include "process/work_file.hpp"
#include "record/preparation.hpp"
#include "record/recording_builder.hpp"

namespace joules::record {

/// When the counters are read.
struct Schedule {
  /// Asked anew for each window.
  std::function<std::int64_t()> window_ns;
  /// The wait after a reading in which they had not moved.
  std::int64_t retry_ns = 0;
  /// The longest time between two looks at whether the program has ended.
  std::int64_t longest_wait_ns = 0;
  /// A window is at least this many times as long as the CPU time that the one before took to read.
  std::int64_t rest_per_unit_of_work = 0;
  double delay_seconds = 0;
  double duration_seconds = INFINITY;
};

/// The one recording loop. It reads the machine in windows, and a subclass finds out what ran in them.
class Recorder {
 public:
  virtual ~Recorder() = default;

 protected:
  /// The sinks must outlive this.
  Recorder(const Setup& setup, Sinks sinks) : setup_(setup), sinks_(std::move(sinks)) {}

  /// Starts the sinks. The recording needs only its command, its pid and any profile.
  RecordingBuilder& begin(profile::Recording recording);
  /// Releases the child, if there is one, and records until the program or the duration ends.
  profile::Recording record(const Schedule& schedule);

  /// False once the program has ended. It may return early.
  virtual bool wait_until(std::int64_t deadline_ns) = 0;
  /// The first window begins at this time, on the monotonic clock.
  virtual void start(std::int64_t /*start_ns*/) {}
  /// Gives the window its activities, and passes it to the builder: at once, or by the time of the last one.
  virtual void add(Reading reading) = 0;

  const Setup& setup_;
  std::optional<process::WorkFile> work_file_;
  std::optional<process::Child> child_;
  std::optional<process::ChildEnd> end_;
  std::optional<RecordingBuilder> builder_;

 private:
  Sinks sinks_;
};

/// Records the command as one activity, to its end. Throws LaunchError if it cannot start.
profile::Recording run_command(const Setup& setup, process::Launch launch, Sinks sinks);

}  // namespace joules::record
