#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <optional>
#include <string>
#include <vector>

#include "os/system.hpp"
#include "process/child.hpp"
#include "process/proc.hpp"
#include "process/process_tree.hpp"

namespace joules::process {
namespace {

ProcessReading at_end(ProcessReading reading, const ChildEnd& end) {
  reading.own_seconds = end.own_cpu_seconds > 0 ? end.own_cpu_seconds : reading.own_seconds;
  reading.children_seconds = end.cpu_seconds - reading.own_seconds;
  return reading;
}

}  // namespace

double read_own_cpu_seconds(int pid) { return os::to_seconds(read_cpu_ns(pid).value_or(0)); }

struct ProcessTreeClock::State {
  std::vector<ProcessReading> read_tree(const ChildEnd* root_end);
  std::vector<int> take_orphans(std::map<int, ProcessReading>& reaped) const;
  std::vector<ProcessUse> advance(const ChildEnd* root_end);

  /// Our child, or 0 if the processes are none of ours.
  int root_pid = 0;
  /// They are looked for once. The account then knows them.
  std::vector<int> roots;
  /// Orphans of earlier runs.
  std::vector<int> strangers;
  TreeAccount account{os::to_seconds(kernel_tick_ns())};
  std::int64_t looked_ns = os::monotonic_ns();
  bool loses_children = false;
};

ProcessTreeClock::ProcessTreeClock(int root_pid)
    : state_(std::make_unique<State>(State{root_pid, {root_pid}, read_children(::getpid())})) {
  // Orphans then become our children instead of init's, and stay in sight.
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
}

ProcessTreeClock::ProcessTreeClock(const std::vector<int>& pids)
    : state_(std::make_unique<State>(State{.roots = with_descendants(pids)})) {}

ProcessTreeClock::~ProcessTreeClock() { ::prctl(PR_SET_CHILD_SUBREAPER, 0); }

// Reaps those that have ended, after a last reading.
std::vector<int> ProcessTreeClock::State::take_orphans(std::map<int, ProcessReading>& reaped) const {
  std::vector<int> orphans;
  for (const int pid : root_pid != 0 ? read_children(::getpid()) : orphans) {
    if (pid == root_pid) continue;
    std::optional<ProcessReading> last = read_process(pid);
    const auto end = reap_process(pid, false);
    if (!last || std::count(strangers.begin(), strangers.end(), pid) > 0) continue;
    orphans.push_back(pid);
    if (end) reaped[pid] = at_end(*last, *end);
  }
  return orphans;
}

// Parents come first, so a child that is reaped meanwhile is not counted twice.
std::vector<ProcessReading> ProcessTreeClock::State::read_tree(const ChildEnd* root_end) {
  std::map<int, ProcessReading> reaped;
  const std::vector<int> orphans = take_orphans(reaped);
  std::vector<ProcessReading> wanted = account.members();
  for (const int pid : std::exchange(roots, {})) wanted.push_back({pid});
  for (const int pid : orphans) wanted.push_back({pid});
  if (root_end != nullptr && !wanted.empty() && wanted.front().pid == root_pid)
    reaped[root_pid] = at_end(wanted.front(), *root_end);

  std::vector<ProcessReading> tree;
  std::set<int> seen = {::getpid()};
  for (std::size_t index = 0; index < wanted.size(); ++index) {
    const int pid = wanted[index].pid;
    const std::uint64_t start_ticks = wanted[index].start_ticks;
    if (seen.contains(pid)) continue;
    const auto reading = reaped.contains(pid) ? reaped[pid] : read_process(pid);
    if (!reading || (start_ticks != 0 && start_ticks != reading->start_ticks)) continue;
    seen.insert(pid);
    loses_children |= tree.emplace_back(*reading).ignores_children;
    for (const int child : read_children(pid)) wanted.push_back({child});
  }
  return tree;
}

std::vector<ProcessUse> ProcessTreeClock::State::advance(const ChildEnd* root_end) {
  const std::vector<ProcessReading> tree = read_tree(root_end);
  const std::int64_t now_ns = os::monotonic_ns();
  std::vector<ProcessUse> uses =
      account.advance(tree, os::to_seconds(now_ns - std::exchange(looked_ns, now_ns)));
  for (ProcessUse& use : uses) {
    // The root has our own name until its exec, and may have ended before it was seen again.
    if (root_end != nullptr && use.pid == root_pid) use.name.clear();
    if (!use.name.empty()) use.arguments = read_command_line(use.pid);
  }
  return uses;
}

std::vector<ProcessUse> ProcessTreeClock::advance() { return state_->advance(nullptr); }
std::vector<ProcessUse> ProcessTreeClock::finish(const ChildEnd& root) { return state_->advance(&root); }

void ProcessTreeClock::add_warnings(domain::Warnings& warnings) const {
  if (state_->loses_children)
    warnings.push_back({"ignored_children",
                        "a process ignores SIGCHLD, so its short-lived children are counted under other "
                        "processes; `joules profile` sees them"});
  if (state_->root_pid == 0) return;
  std::vector<int> pids;
  for (const ProcessReading& member : state_->account.members()) pids.push_back(member.pid);
  warn_of_survivors(pids, warnings);
}

void warn_of_survivors(const std::vector<int>& pids, domain::Warnings& warnings) {
  if (std::none_of(pids.begin(), pids.end(), is_running)) return;
  warnings.push_back({survivors.code, survivors.text + ", or use --pid"});
}

}  // namespace joules::process
