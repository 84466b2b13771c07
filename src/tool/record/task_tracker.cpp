#include "record/task_tracker.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "process/strangers.hpp"
#include "profile/call_table.hpp"
#include "text/cpp_name.hpp"
#include "text/strings.hpp"
#include "text/units.hpp"

namespace joules::record {
namespace {

constexpr double free_entries = 2000;
constexpr double first_least_own_seconds = 0.01;
constexpr double entries_per_doubling = 5000;
constexpr std::size_t most_group_names = 1000;
// The signal sampler does not tell of a thread's end.
constexpr std::size_t most_remembered_threads = 20'000;
constexpr std::size_t roomy_argument_bytes = 16 << 10;
constexpr std::size_t tight_argument_bytes = 512;
constexpr std::size_t all_roomy_argument_bytes = 4 << 20;
// Less is a shell's or a launcher's way to the program.
constexpr double least_seconds_before_exec = 0.02;

std::size_t bytes_of(const std::string& argument) { return sizeof(std::string) + argument.size(); }
std::size_t bytes_of(const std::vector<std::string>& arguments) {
  std::size_t bytes = 0;
  for (const std::string& argument : arguments) bytes += bytes_of(argument);
  return bytes;
}

// Options go first, since it is the files that tell a build's processes apart.
std::vector<std::string> cut_to(std::size_t most_bytes, const std::vector<std::string>& arguments) {
  if (bytes_of(arguments) <= most_bytes) return arguments;
  std::vector<std::string> kept;
  for (const std::string& argument : arguments) {
    if (argument.starts_with('-') || bytes_of(argument) > most_bytes) continue;
    most_bytes -= bytes_of(kept.emplace_back(argument));
  }
  kept.emplace_back("…");
  return kept;
}

}  // namespace

double TaskTracker::least_own_seconds() const {
  const double past_free = static_cast<double>(table_.threads.size()) - free_entries;
  return past_free < 0 ? 0 : first_least_own_seconds * std::exp2(past_free / entries_per_doubling);
}

TaskTracker::LiveProcess& TaskTracker::process_of(int pid) {
  const auto [entry, is_new] = processes_.try_emplace(pid);
  if (is_new) entry->second.identity = {.pid = pid, .name = text::unknown_name};
  return entry->second;
}

std::string TaskTracker::name_of(int pid, int thread) {
  const auto process = processes_.find(pid);
  if (process == processes_.end()) return text::unknown_name;
  const auto named = process->second.threads.find(thread);
  return named != process->second.threads.end() ? named->second.name : process->second.identity.name;
}

void TaskTracker::start_process(int pid, int parent, int parent_thread) {
  LiveProcess process{{pid, parent, name_of(parent, parent_thread)}};
  if (const auto known = processes_.find(parent); known != processes_.end())
    process.identity.arguments = known->second.identity.arguments;
  processes_[pid] = std::move(process);
}

void TaskTracker::start_thread(int pid, int thread, int parent_thread) {
  process_of(pid).threads[thread] = {name_of(pid, parent_thread)};
}

void TaskTracker::exec(int pid) {
  LiveProcess& process = process_of(pid);
  if (process.place.cpu_seconds < least_seconds_before_exec) return;
  process.earlier_seconds += std::exchange(process.place, {}).cpu_seconds;
  process.threads.clear();
}

void TaskTracker::see(int pid, int parent, const std::string& name,
                      const std::vector<std::string>& arguments) {
  const profile::Process& known = process_of(pid).identity;
  if (!known.name.starts_with(name) && known.arguments != arguments) exec(pid);
  // A process that has ended no longer has arguments to read.
  if (set_name(pid, pid, name) || !arguments.empty()) describe(pid, parent, arguments);
}

void TaskTracker::end_thread(int pid, int thread) {
  if (const auto process = processes_.find(pid); process != processes_.end())
    process->second.threads.erase(thread);
}

template <typename Entry>
void TaskTracker::leave_group(Place& place, std::vector<Entry>& entries) {
  if (!place.entry || place.is_own) return;
  --entries[*place.entry].count;
  entries[*place.entry].revision = ++table_.revision;
  place.entry.reset();
}

bool TaskTracker::set_name(int pid, int thread, const std::string& name) {
  LiveProcess& process = process_of(pid);
  if (process.threads.size() >= most_remembered_threads && !process.threads.contains(thread)) {
    std::erase_if(process.threads, [](const auto& entry) { return !entry.second.place.is_own; });
  }
  const std::string whole = thread == pid ? process::whole_name(name, process.identity.arguments) : name;
  LiveThread& named = process.threads[thread];
  if (std::exchange(named.name, whole) == whole) return false;
  leave_group(named.place, table_.threads);
  if (named.place.entry) {
    table_.threads[*named.place.entry].name = whole;
    table_.threads[*named.place.entry].revision = ++table_.revision;
  }
  if (thread != pid) return true;
  process.identity.name = whole;
  if (!process.place.is_own) {
    leave_group(process.place, table_.processes);
    for (auto& [id, each] : process.threads) leave_group(each.place, table_.threads);
  }
  update(process);
  return true;
}

void TaskTracker::describe(int pid, int parent, const std::vector<std::string>& arguments) {
  LiveProcess& process = process_of(pid);
  profile::Process& identity = process.identity;
  if (identity.parent == 0) identity.parent = parent;
  const bool is_still_named =
      !identity.arguments.empty() && text::base_name(identity.arguments.front()) == identity.name;
  if (!arguments.empty() || !is_still_named) identity.arguments = cut_to(roomy_argument_bytes, arguments);
  update(process);
  set_name(pid, pid, std::string(identity.name));
}

void TaskTracker::update(LiveProcess& process) {
  if (!process.place.is_own || !process.place.entry) return;
  profile::Process& entry = table_.processes[*process.place.entry];
  argument_bytes_ -= bytes_of(entry.arguments);
  entry = process.identity;
  if (argument_bytes_ > all_roomy_argument_bytes)
    entry.arguments = cut_to(tight_argument_bytes, entry.arguments);
  argument_bytes_ += bytes_of(entry.arguments);
  entry.revision = ++table_.revision;
}

std::uint32_t TaskTracker::group_of_processes(const std::string& name) {
  const bool has_room = process_groups_.size() < most_group_names || process_groups_.contains(name);
  const auto [group, is_new] =
      process_groups_.try_emplace(has_room ? name : profile::other_tasks_name, table_.processes.size());
  if (is_new) table_.processes.push_back({.name = group->first, .count = 0, .revision = ++table_.revision});
  return group->second;
}

std::uint32_t TaskTracker::group_of_threads(std::uint32_t process, const std::string& name) {
  const bool has_room =
      thread_groups_.size() < 2 * most_group_names || thread_groups_.contains({process, name});
  const auto [group, is_new] = thread_groups_.try_emplace(
      {process, has_room ? name : profile::other_tasks_name}, table_.threads.size());
  if (is_new) table_.threads.push_back({process, 0, group->first.second, 0, ++table_.revision});
  return group->second;
}

void TaskTracker::place(LiveProcess& process) {
  if (process.place.cpu_seconds >= least_own_seconds()) {
    leave_group(process.place, table_.processes);
    for (auto& [id, thread] : process.threads) leave_group(thread.place, table_.threads);
    process.place.entry = static_cast<std::uint32_t>(table_.processes.size());
    process.place.is_own = true;
    table_.processes.emplace_back();
    update(process);
  } else if (!process.place.entry) {
    profile::Process& group =
        table_.processes[process.place.entry.emplace(group_of_processes(process.identity.name))];
    ++group.count;
    group.revision = ++table_.revision;
  }
}

void TaskTracker::place(LiveProcess& process, int id, LiveThread& thread) {
  const std::uint32_t owner = process.place.entry.value_or(0);
  if (process.place.is_own && thread.place.cpu_seconds >= least_own_seconds()) {
    leave_group(thread.place, table_.threads);
    thread.place.entry = static_cast<std::uint32_t>(table_.threads.size());
    thread.place.is_own = true;
    table_.threads.push_back({owner, id, thread.name, 1, ++table_.revision});
    return;
  }
  most_grouped_seconds_ = std::max(most_grouped_seconds_, least_own_seconds());
  if (thread.place.entry) return;
  profile::Thread& group = table_.threads[thread.place.entry.emplace(group_of_threads(owner, thread.name))];
  ++group.count;
  group.revision = ++table_.revision;
}

std::uint32_t TaskTracker::charge(int pid, int thread, double cpu_seconds) {
  if (pid == 0 && processes_.size() != 1)
    return group_of_threads(group_of_processes(text::unknown_name), text::unknown_name);
  LiveProcess& process = pid != 0 ? process_of(pid) : processes_.begin()->second;
  process.place.cpu_seconds += cpu_seconds;
  if (!process.place.is_own) place(process);
  if (thread == 0) {
    thread = process.identity.pid;
    if (process.threads.size() > process.threads.count(thread))
      return group_of_threads(process.place.entry.value_or(0), profile::unsampled_name);
  }
  const auto [entry, is_new] = process.threads.try_emplace(thread);
  LiveThread& charged = entry->second;
  if (is_new) charged.name = process.identity.name;
  charged.place.cpu_seconds += cpu_seconds;
  if (!charged.place.is_own) place(process, thread, charged);
  return charged.place.entry.value_or(0);
}

std::uint32_t TaskTracker::task_of_unseen_children(int pid) {
  const std::string name = "[short children of " + name_of(pid, pid) + "]";
  return group_of_threads(group_of_processes(name), name);
}

std::optional<double> TaskTracker::charged_seconds(int pid) const {
  const auto process = processes_.find(pid);
  return process != processes_.end()
             ? std::optional(process->second.earlier_seconds + process->second.place.cpu_seconds)
             : std::nullopt;
}

void TaskTracker::add_warnings(domain::Warnings& warnings) const {
  if (most_grouped_seconds_ == 0) return;
  warnings.push_back({"grouped_tasks",
                      "there were too many processes or threads to list each: later ones share a row with "
                      "others of the same name, for up to their first " +
                          text::seconds(most_grouped_seconds_) + " of CPU time"});
}

}  // namespace joules::record
