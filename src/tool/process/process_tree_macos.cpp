// macOS hands orphans to launchd, so they are followed by number from the reading in which they were seen.
#include <libproc.h>
#include <mach/mach_time.h>
#include <sys/resource.h>

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "process/process_tree.hpp"
#include "process/strangers.hpp"

namespace joules::process {
namespace {

constexpr std::size_t most_children = 4096;

struct Member {
  std::uint64_t start_time = 0;
  /// The time includes that of the children that it has waited for.
  double cpu_seconds = 0;
  bool has_ended = false;
  bool is_orphan = false;
};

std::optional<Member> read_member(int pid) {
  rusage_info_v2 usage{};
  if (::proc_pid_rusage(pid, RUSAGE_INFO_V2, reinterpret_cast<rusage_info_t*>(&usage)) != 0)
    return std::nullopt;
  mach_timebase_info_data_t ns_per_tick{};
  ::mach_timebase_info(&ns_per_tick);
  const std::uint64_t ticks =
      usage.ri_user_time + usage.ri_system_time + usage.ri_child_user_time + usage.ri_child_system_time;
  return Member{.start_time = usage.ri_proc_start_abstime,
                .cpu_seconds = static_cast<double>(ticks) * ns_per_tick.numer / ns_per_tick.denom * 1e-9,
                .has_ended = usage.ri_proc_exit_abstime != 0};
}

std::vector<int> list_children(int pid) {
  std::vector<int> children(most_children);
  const int size_bytes = ::proc_listpids(PROC_PPID_ONLY, pid, children.data(), most_children * sizeof(int));
  children.resize(std::max(0, size_bytes) / sizeof(int));
  return children;
}

using Members = std::map<int, Member>;

// Parents come before their children, so a child that is reaped meanwhile is missed once, not counted twice.
void add_tree(Members& members, int root_pid) {
  for (std::vector<int> unvisited = {root_pid}; !unvisited.empty();) {
    const int pid = unvisited.back();
    unvisited.pop_back();
    const std::optional<Member> member = pid > 0 ? read_member(pid) : std::nullopt;
    if (!member || !members.emplace(pid, *member).second) continue;
    for (const int child : list_children(pid)) unvisited.push_back(child);
  }
}

bool belongs_to_launchd(int pid) {
  proc_bsdshortinfo info{};
  return ::proc_pidinfo(pid, PROC_PIDT_SHORTBSDINFO, 0, &info, sizeof info) > 0 && info.pbsi_ppid == 1;
}

}  // namespace

double read_own_cpu_seconds(int /*pid*/) { return 0; }

struct ProcessTreeClock::State {
  int root_pid = 0;
  Members members;
  /// The CPU time of the root and of the orphans that have ended.
  double ended_seconds = 0;
  double counted_seconds = 0;
};

ProcessTreeClock::ProcessTreeClock(int root_pid) : state_(std::make_unique<State>()) {
  state_->root_pid = root_pid;
}

ProcessTreeClock::ProcessTreeClock(const std::vector<int>& /*pids*/) { throw Error(cannot_attach); }

ProcessTreeClock::~ProcessTreeClock() = default;

std::vector<ProcessUse> ProcessTreeClock::advance() {
  Members members;
  add_tree(members, state_->root_pid);
  for (const auto& [pid, before] : state_->members) {
    const std::optional<Member> now = read_member(pid);
    if (!now || now->start_time != before.start_time) {
      if (before.is_orphan) state_->ended_seconds += before.cpu_seconds;
    } else if (before.is_orphan || belongs_to_launchd(pid)) {
      add_tree(members, pid);
      members.try_emplace(pid, *now).first->second.is_orphan = true;
    }
  }
  state_->members = std::move(members);
  double total_seconds = state_->ended_seconds;
  for (const auto& [pid, member] : state_->members) total_seconds += member.cpu_seconds;
  total_seconds = std::max(total_seconds, state_->counted_seconds);
  return {{.cpu_seconds = total_seconds - std::exchange(state_->counted_seconds, total_seconds)}};
}

std::vector<ProcessUse> ProcessTreeClock::finish(const ChildEnd& root) {
  state_->root_pid = 0;
  state_->ended_seconds += root.cpu_seconds;
  return advance();
}

void ProcessTreeClock::add_warnings(domain::Warnings& warnings) const {
  const auto runs = [](const auto& entry) { return !entry.second.has_ended; };
  if (std::any_of(state_->members.begin(), state_->members.end(), runs)) warnings.push_back(survivors);
}

}  // namespace joules::process
