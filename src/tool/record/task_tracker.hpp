#pragma once

#include <map>
#include <optional>
#include <unordered_map>

#include "domain/warning.hpp"
#include "profile/task_table.hpp"

namespace joules::record {

/// Follows the program's living processes and threads, and enters those that run into the table. As the table
/// fills, a newcomer needs more and more CPU time for an entry of its own. Until then it is one of a group.
class TaskTracker {
 public:
  explicit TaskTracker(profile::TaskTable& table) : table_(table) {}

  /// Each inherits from the thread that made it, and replaces an earlier one of its id.
  void start_process(int pid, int parent, int parent_thread = 0);
  void start_thread(int pid, int thread, int parent_thread);
  /// Call it before the new name. A program that has run for a while keeps its entry, and the next gets
  /// another.
  void exec(int pid);
  /// For a look from outside, where a new name with new arguments is all that tells of an exec.
  void see(int pid, int parent, const std::string& name, const std::vector<std::string>& arguments);
  /// The first thread's name is the process's. True if it has changed.
  bool set_name(int pid, int thread, const std::string& name);
  /// A parent of 0 is not known. Without arguments, the present ones stay only if they go with the name.
  void describe(int pid, int parent, const std::vector<std::string>& arguments);
  void end_thread(int pid, int thread);
  void end_process(int pid) { processes_.erase(pid); }

  /// Returns the task. An id of 0 is not known.
  std::uint32_t charge(int pid, int thread, double cpu_seconds);
  /// The task of a process's children that nobody saw.
  std::uint32_t task_of_unseen_children(int pid);
  /// The time that a living process was charged.
  std::optional<double> charged_seconds(int pid) const;
  void add_warnings(domain::Warnings& warnings) const;

 private:
  /// Where a living process or thread is in the table.
  struct Place {
    std::optional<std::uint32_t> entry;
    bool is_own = false;
    double cpu_seconds = 0;
  };
  struct LiveThread {
    std::string name;
    Place place;
  };
  struct LiveProcess {
    profile::Process identity;
    Place place;
    std::unordered_map<int, LiveThread> threads;
    /// That of the programs which it ran before.
    double earlier_seconds = 0;
  };

  double least_own_seconds() const;
  LiveProcess& process_of(int pid);
  std::string name_of(int pid, int thread);
  void update(LiveProcess& process);
  void place(LiveProcess& process);
  void place(LiveProcess& process, int id, LiveThread& thread);
  template <typename Entry>
  void leave_group(Place& place, std::vector<Entry>& entries);
  std::uint32_t group_of_processes(const std::string& name);
  std::uint32_t group_of_threads(std::uint32_t process, const std::string& name);

  profile::TaskTable& table_;
  std::unordered_map<int, LiveProcess> processes_;
  std::map<std::string, std::uint32_t> process_groups_;
  std::map<std::pair<std::uint32_t, std::string>, std::uint32_t> thread_groups_;
  std::size_t argument_bytes_ = 0;
  double most_grouped_seconds_ = 0;
};

}  // namespace joules::record
