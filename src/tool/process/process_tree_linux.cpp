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
#include "text/number.hpp"
#include "text/strings.hpp"

namespace joules::process {
namespace {

// Its own time, and that of the children that it has waited for.
std::optional<double> read_cpu_seconds(int pid, bool& ignores_children) {
  const auto clocks = read_cpu_clocks(pid);
  if (!clocks) return std::nullopt;
  double seconds = os::to_seconds(clocks->all_ns);

  const std::string stat = read_proc(pid, "stat");
  const auto fields = text::words(std::string_view(stat).substr(stat.rfind(')') + 1));
  constexpr std::size_t cutime = 13;  // counted from the state, which follows the name
  for (std::size_t field = cutime; field < cutime + 2 && field < fields.size(); ++field) {
    seconds +=
        static_cast<double>(text::parse_unsigned(fields[field]).value_or(0)) * os::seconds_per_clock_tick();
  }
  constexpr std::size_t sigignore = 30;
  const auto ignored_signals =
      fields.size() > sigignore ? text::parse_unsigned(fields[sigignore]) : std::nullopt;
  ignores_children |= (ignored_signals.value_or(0) >> (SIGCHLD - 1U) & 1U) != 0;
  return seconds;
}

}  // namespace

struct ProcessTreeClock::State {
  double read_total_seconds();

  int root_pid = 0;
  /// Orphans of earlier runs.
  std::vector<int> strangers = read_children(::getpid());
  std::vector<int> members;
  bool loses_children = false;
  double reaped_seconds = 0;
  double counted_seconds = 0;
  bool was_behind = false;
};

ProcessTreeClock::ProcessTreeClock(int root_pid) : state_(std::make_unique<State>()) {
  state_->root_pid = root_pid;
  std::erase(state_->strangers, root_pid);
  // Orphans then become our children instead of init's, and stay in sight.
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
}

ProcessTreeClock::~ProcessTreeClock() { ::prctl(PR_SET_CHILD_SUBREAPER, 0); }

double ProcessTreeClock::State::read_total_seconds() {
  std::vector<int> unvisited;
  if (root_pid != 0) unvisited.push_back(root_pid);
  for (const int pid : read_children(::getpid())) {
    if (pid == root_pid) continue;
    const bool is_stranger = std::count(strangers.begin(), strangers.end(), pid) > 0;
    const auto end = reap_process(pid, false);
    if (end && !is_stranger) reaped_seconds += end->cpu_seconds;
    if (!end && !is_stranger) unvisited.push_back(pid);
  }
  // Parents come first, so a child that is reaped meanwhile is missed once, and not counted twice.
  double total_seconds = reaped_seconds;
  members.clear();
  while (!unvisited.empty()) {
    const int pid = unvisited.back();
    unvisited.pop_back();
    members.push_back(pid);
    total_seconds += read_cpu_seconds(pid, loses_children).value_or(0);
    for (const int child : read_children(pid)) unvisited.push_back(child);
  }
  return total_seconds;
}

double ProcessTreeClock::advance() {
  // The total dips while a child is being reaped, and falls for good if its parent ignores SIGCHLD.
  const double total_seconds = state_->read_total_seconds();
  const double gain_seconds = total_seconds - state_->counted_seconds;
  const bool is_for_good = state_->was_behind && gain_seconds < -2 * os::seconds_per_clock_tick();
  state_->was_behind = gain_seconds < 0;
  if (gain_seconds > 0 || is_for_good) state_->counted_seconds = total_seconds;
  return std::max(0.0, gain_seconds);
}

double ProcessTreeClock::finish(double root_cpu_seconds) {
  state_->root_pid = 0;
  state_->reaped_seconds += root_cpu_seconds;
  return advance();
}

void ProcessTreeClock::add_warnings(domain::Warnings& warnings) const {
  if (state_->loses_children)
    warnings.push_back({"ignored_children",
                        "a process ignores SIGCHLD, so the time of its short children counts as other "
                        "processes'; `joules profile` sees them"});
  warn_of_survivors(state_->members, warnings);
}

void warn_of_survivors(const std::vector<int>& pids, domain::Warnings& warnings) {
  if (std::none_of(pids.begin(), pids.end(), is_running)) return;
  warnings.push_back({survivors.code, survivors.text + ", or use `joules profile --pid`"});
}

}  // namespace joules::process
