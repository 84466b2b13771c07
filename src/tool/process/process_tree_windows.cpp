// A job object counts the time of every process in it, also of those that have ended.
#include <algorithm>
#include <utility>

#include "os/system.hpp"
#include "os/windows.hpp"
#include "process/process_tree.hpp"
#include "process/strangers.hpp"

namespace joules::process {

struct ProcessTreeClock::State {
  JOBOBJECT_BASIC_ACCOUNTING_INFORMATION account() const {
    JOBOBJECT_BASIC_ACCOUNTING_INFORMATION answer{};
    ::QueryInformationJobObject(os::handle_of(job), JobObjectBasicAccountingInformation, &answer,
                                sizeof answer, nullptr);
    return answer;
  }

  std::vector<ProcessUse> gain_up_to(double root_seconds) {
    const auto now = account();
    const double job_seconds =
        static_cast<double>(now.TotalUserTime.QuadPart + now.TotalKernelTime.QuadPart) * 1e-7;
    misses_time = job_seconds == 0 && root_seconds > 0;
    const double total_seconds = std::max({counted_seconds, job_seconds, root_seconds});
    return {{.cpu_seconds = total_seconds - std::exchange(counted_seconds, total_seconds)}};
  }

  os::File job = os::adopt(::CreateJobObjectW(nullptr, nullptr));
  os::File root;
  bool is_in_job = false;
  bool misses_time = false;
  double counted_seconds = 0;
};

ProcessTreeClock::ProcessTreeClock(int root_pid) : state_(std::make_unique<State>()) {
  // Without this, a program that asks for a child outside its job would fail.
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_BREAKAWAY_OK;
  HANDLE job = os::handle_of(state_->job);
  ::SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
  state_->root = os::adopt(::OpenProcess(
      PROCESS_SET_QUOTA | PROCESS_TERMINATE | PROCESS_QUERY_LIMITED_INFORMATION, FALSE, root_pid));
  state_->is_in_job =
      state_->job && state_->root && ::AssignProcessToJobObject(job, os::handle_of(state_->root));
}

ProcessTreeClock::ProcessTreeClock(const std::vector<int>& /*pids*/) { throw Error(cannot_attach); }

ProcessTreeClock::~ProcessTreeClock() = default;

std::vector<ProcessUse> ProcessTreeClock::advance() {
  return state_->gain_up_to(state_->root ? os::to_seconds(os::cpu_ns_of_process(os::handle_of(state_->root)))
                                         : 0);
}

std::vector<ProcessUse> ProcessTreeClock::finish(const ChildEnd& root) {
  return state_->gain_up_to(root.cpu_seconds);
}

void ProcessTreeClock::add_warnings(domain::Warnings& warnings) const {
  if (!state_->is_in_job) {
    warnings.push_back({"no_job_object",
                        "the command could not be put into a job object, so its children count as other "
                        "processes; start Joules from a plain console"});
    return;
  }
  if (state_->misses_time) {
    warnings.push_back({"no_job_time",
                        "this system's job objects count no CPU time, as under Wine, so the program's share "
                        "is wrong; use the machine's total"});
  }
  // A process leaves its job a moment after it is seen to end, and a console's host after that.
  for (int waits = 0; waits < 10; ++waits, os::sleep_ns(5'000'000)) {
    if (state_->account().ActiveProcesses == 0) return;
  }
  warnings.push_back(survivors);
}

}  // namespace joules::process
