#include "os/system.hpp"
#include "process/process_tree.hpp"
#include "record/recorder.hpp"

namespace joules::record {
namespace {

class CommandRecorder final : public Recorder {
 public:
  CommandRecorder(const Setup& setup, Sinks sinks) : Recorder(setup, std::move(sinks)) {}

  profile::Recording run(process::Launch launch) {
    launch.user = setup_.options.user;
    work_file_.emplace(launch);
    tree_.emplace(child_.emplace(launch).pid()).advance();  // the fork is Joules' work
    begin({.run = {.command = launch.arguments}, .pid = child_->pid()});
    const std::int64_t window_ns = os::resolved_by_cpu_clock_ns(50'000'000);
    // Walking a tree of thousands of threads takes milliseconds. Windows grow to keep that to 1 % of a CPU.
    profile::Recording recording = record({.window_ns = [=] { return window_ns; },
                                           .retry_ns = window_ns,
                                           .longest_wait_ns = os::second_ns,
                                           .rest_per_unit_of_work = 100});
    tree_->add_warnings(recording.run.warnings);
    return recording;
  }

 private:
  bool wait_until(std::int64_t deadline_ns) override { return !(end_ = child_->wait_until(deadline_ns)); }

  void add(Reading reading) override {
    const double cpu_seconds = reading.is_last ? tree_->finish(end_->cpu_seconds) : tree_->advance();
    reading.window.add_activity({.cpu_seconds = cpu_seconds});
    reading.window.running_seconds = std::min(cpu_seconds, reading.window.seconds());
    builder_->add(std::move(reading));
  }

  std::optional<process::ProcessTreeClock> tree_;
};

}  // namespace

profile::Recording run_command(const Setup& setup, process::Launch launch, Sinks sinks) {
  return CommandRecorder(setup, std::move(sinks)).run(std::move(launch));
}

}  // namespace joules::record
