#pragma once

#include "process/child.hpp"
#include "process/strangers.hpp"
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
  /// The sinks must outlive this. Throws Error if a process that is to be attached to does not run.
  Recorder(const Setup& setup, Sinks sinks);

  /// Starts the sinks. The child has been made, unless there is no command.
  RecordingBuilder& begin(const std::vector<std::string>& command,
                          std::optional<profile::Profile> profile = {});
  /// Enters the program's first processes into the table, so that each has a row even if it never runs.
  void list_first_processes(int own_pid);
  /// Without a child: false once Ctrl-C has come, or all that were attached to have ended.
  bool is_still_attached() const;
  /// Releases the child, if there is one, and records until the program or the duration ends.
  profile::Recording record(const Schedule& schedule);

  /// False once the program has ended. It may return early.
  virtual bool wait_until(std::int64_t deadline_ns) = 0;
  /// The first window begins at this time, on the monotonic clock.
  virtual void start(std::int64_t /*start_ns*/) {}
  /// Gives the window its activities, and passes it to the builder: at once, or by the time of the last one.
  virtual void add(Reading reading) = 0;

  const Setup& setup_;
  std::vector<process::Stranger> attached_;
  std::optional<process::WorkFile> work_file_;
  std::optional<process::Child> child_;
  std::optional<process::ChildEnd> end_;
  std::optional<RecordingBuilder> builder_;

  Sinks sinks_;

 private:
  void start_watching_others();
  void watch_others(bool is_checkpoint, bool is_last);
  void name_others(bool has_seen_all, profile::Recording& recording);
  void complete(profile::Run& run, bool has_seen_all) const;

  std::optional<process::NeighbourWatch> neighbours_;
  std::vector<process::Stranger> others_;
};

/// Records each process as one activity, to the end of the command or, without one, of the processes. Throws
/// LaunchError if it cannot start.
profile::Recording run_command(const Setup& setup, process::Launch launch, Sinks sinks);

}  // namespace joules::record
