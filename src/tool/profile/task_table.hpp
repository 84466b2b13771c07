// The processes and threads that a recording's activities refer to by number.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace joules::profile {

/// The one group of all processes or threads whose names are too many to have a group each.
inline constexpr const char* other_tasks_name = "[others]";

/// With a pid of 0, it stands for `count` processes of one name that have no entry of their own.
struct Process {
  int pid = 0;
  int parent = 0;
  std::string name;
  std::vector<std::string> arguments;
  std::uint64_t count = 1;
  /// TaskTable::revision when it last changed.
  std::uint64_t revision = 0;
};

/// The same goes for a tid of 0.
struct Thread {
  /// An index into TaskTable::processes.
  std::uint32_t process = 0;
  int tid = 0;
  std::string name;
  std::uint64_t count = 1;
  std::uint64_t revision = 0;
};

/// It is empty where processes were not told apart. Entries are added and renamed, but never removed.
struct TaskTable {
  std::vector<Process> processes;
  /// An activity's task is an index into these. `joules run` has one for each process.
  std::vector<Thread> threads;
  std::uint64_t revision = 0;

  bool is_empty() const { return threads.empty(); }
  /// Threads are of one kind if their names and their processes' differ only in a number at the end.
  std::vector<std::uint32_t> kind_of_task() const;
};

}  // namespace joules::profile
