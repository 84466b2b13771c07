// A program's energy by process and by thread.
#pragma once

#include "attribute/ledger.hpp"
#include "profile/doubt.hpp"

namespace joules::profile {

struct Recording;

/// A process or a thread, or `count` of one name.
struct TaskRow : Doubt {
  /// Each is 0 where the row has no single one.
  int pid = 0;
  int parent = 0;
  int tid = 0;
  std::string name;
  std::vector<std::string> arguments;
  /// Only a thread's row has this.
  std::string process_name;
  /// 0 for time that is not known to be any one's.
  std::uint64_t count = 1;
  attribute::Cost cost;
  attribute::PowerErrors errors_joules;
};

/// By falling energy. They add up to the program's.
using TaskRows = std::vector<TaskRow>;
/// Past so many rows, the smallest are added up by name.
inline constexpr std::size_t most_single_task_rows = 1000;

TaskRows process_rows(const Recording& recording, const std::vector<attribute::Cost>& by_task);
TaskRows thread_rows(const Recording& recording, const std::vector<attribute::Cost>& by_task);
/// One row for each name.
TaskRows add_up_by_name(const Recording& recording, const TaskRows& rows);
/// One row for the tasks that are selected.
TaskRow add_up(const Recording& recording, const std::vector<attribute::Cost>& by_task,
               const std::vector<bool>& is_selected);

}  // namespace joules::profile
