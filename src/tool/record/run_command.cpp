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
    if (!launch.arguments.empty()) {
      work_file_.emplace(launch);
      child_.emplace(launch);
    }
    begin(launch.arguments);
    if (attached_.empty()) {
      // The fork is Joules' work.
      const process::ProcessUse root = tree_.emplace(child_->pid()).advance().at(0);
      lists_processes_ = root.pid != 0;
      if (lists_processes_) list_first_processes(root.parent);
    } else {
      list_first_processes(0);
      tree_.emplace(setup_.options.pids);
    }
    const std::int64_t window_ns = os::resolved_by_cpu_clock_ns(50'000'000);
    // Walking a tree of thousands of threads takes milliseconds. Windows grow to keep that to 1 % of a CPU.
    profile::Recording recording = record({.window_ns = [=] { return window_ns; },
                                           .retry_ns = window_ns,
                                           .longest_wait_ns = os::second_ns,
                                           .rest_per_unit_of_work = 100});
    tree_->add_warnings(recording.run.warnings);
    if (!setup_.options.names_processes) recording.run.processes.reset();
    return recording;
  }

 private:
  bool wait_until(std::int64_t deadline_ns) override {
    if (!child_) {
      process::SignalScope::sleep_until(deadline_ns);
      return is_still_attached();
    }
    end_ = child_->wait_until(deadline_ns);
    return !end_;
  }

  void start(std::int64_t /*start_ns*/) override {
    if (attached_.empty()) return;
    for (const process::ProcessUse& use : tree_->advance()) note_identity(use, false);
  }

  void note_identity(const process::ProcessUse& use, bool may_be_new) {
    TaskTracker& tasks = builder_->tasks();
    if (use.is_new && may_be_new) tasks.start_process(use.pid, use.parent);
    if (use.has_ended) tasks.end_process(use.pid);
    if (!use.name.empty()) tasks.see(use.pid, use.parent, use.name, use.arguments);
  }

  void add(Reading reading) override {
    attribute::Window& window = reading.window;
    TaskTracker& tasks = builder_->tasks();
    for (const process::ProcessUse& use :
         reading.is_last&& attached_.empty() ? tree_->finish(*end_) : tree_->advance()) {
      if (!lists_processes_) {
        window.add_activity({.cpu_seconds = use.cpu_seconds});
        continue;
      }
      note_identity(use, true);
      if (use.cpu_seconds > 0)
        window.add_activity({.cpu_seconds = use.cpu_seconds,
                             .task = tasks.charge(use.pid, use.pid, use.cpu_seconds),
                             .noise_seconds = static_cast<float>(use.noise_seconds)});
      if (use.unseen_children_seconds > 0)
        window.add_activity(
            {.cpu_seconds = use.unseen_children_seconds, .task = tasks.task_of_unseen_children(use.pid)});
    }
    window.running_seconds = std::min(window.program_cpu_seconds(), window.seconds());
    builder_->add(std::move(reading));
  }

  bool lists_processes_ = true;
  std::optional<process::ProcessTreeClock> tree_;
};

}  // namespace

profile::Recording run_command(const Setup& setup, process::Launch launch, Sinks sinks) {
  return CommandRecorder(setup, std::move(sinks)).run(std::move(launch));
}

}  // namespace joules::record
