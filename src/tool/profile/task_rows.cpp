#include "profile/task_rows.hpp"

#include <algorithm>
#include <map>

#include "profile/recording.hpp"

namespace joules::profile {
namespace {

// A program may give each of its threads a name of its own.
constexpr std::size_t most_named_groups = 100;

void add_part(TaskRow& sum, const TaskRow& part) {
  sum.cost += part.cost;
  sum.errors_joules.add(part.errors_joules, 1);
}

void add_task(const Recording& recording, const std::vector<Cost>& by_task, std::size_t task, TaskRow& row) {
  const Cost cost = task < by_task.size() ? by_task[task] : Cost{};
  row.cost += cost;
  if (std::isnan(recording.run.ledger.program)) row.cost.joules = NAN;
  const std::vector<attribute::PowerErrors>& errors_watts = recording.weights.task_errors_watts;
  if (task < errors_watts.size()) row.errors_joules.add(errors_watts[task], cost.cpu_seconds);
}

// Time that short threads hid from the samples is in doubt among functions, but not among threads.
void judge_tasks(const Recording& recording, TaskRows& rows) {
  Profile whole{.sampling = {.has_noise_draws = true},
                .attribution = recording.run.context().estimate ? Attribution::time : Attribution::fit};
  if (const auto& profile = recording.profile) {
    whole.sampling.period_ns = profile->sampling.period_ns;
    whole.sampling.longest_period_ns = profile->sampling.longest_period_ns;
    whole.attribution = profile->attribution;
  }
  recording.set_totals_of(whole);
  // Threads that share a CPU get its samples as if at random, which no thread's own draws show.
  for (TaskRow& row : rows)
    static_cast<Doubt&>(row) =
        doubt_of(whole, {row.cost.joules, row.cost.cpu_seconds, INFINITY}, row.errors_joules);
}

void sort_tasks(TaskRows& rows) {
  std::stable_sort(rows.begin(), rows.end(),
                   [](const TaskRow& a, const TaskRow& b) { return is_dearer(a.cost, b.cost); });
}

TaskRows grouped(std::span<const TaskRow> rows) {
  TaskRows groups;
  std::map<std::pair<std::string_view, std::string_view>, std::size_t> places;
  for (const TaskRow& row : rows) {
    const auto [place, is_new] = places.try_emplace({row.process_name, row.name}, groups.size());
    if (is_new) {
      groups.push_back(row);
      continue;
    }
    TaskRow& group = groups[place->second];
    add_part(group, row);
    group.count += row.count;
    if (group.pid != row.pid) group.pid = 0;
    group.parent = group.tid = 0;
    group.arguments.clear();
  }
  sort_tasks(groups);
  return groups;
}

TaskRows bounded(const Recording& recording, TaskRows rows) {
  sort_tasks(rows);
  if (rows.size() > most_single_task_rows) {
    const auto is_single = [](const TaskRow& row) {
      return row.tid != 0 || (row.process_name.empty() && row.pid != 0);
    };
    const auto rest = std::stable_partition(rows.begin(), rows.begin() + most_single_task_rows, is_single);
    TaskRows groups = grouped({rest, rows.end()});
    rows.erase(rest, rows.end());
    if (groups.size() > most_named_groups) {
      TaskRow others{.name = other_tasks_name, .count = 0};
      for (const TaskRow& group : std::span(groups).subspan(most_named_groups)) {
        add_part(others, group);
        others.count += group.count;
      }
      groups.resize(most_named_groups);
      groups.push_back(others);
    }
    rows.insert(rows.end(), groups.begin(), groups.end());
    sort_tasks(rows);
  }
  judge_tasks(recording, rows);
  return rows;
}

}  // namespace

TaskRows process_rows(const Recording& recording, const std::vector<Cost>& by_task) {
  const TaskTable& tasks = recording.tasks;
  std::map<std::uint32_t, TaskRow> by_process;
  for (std::size_t task = 0; task < tasks.threads.size(); ++task) {
    if (recording.shows(task)) add_task(recording, by_task, task, by_process[tasks.threads[task].process]);
  }
  TaskRows rows;
  for (auto& [index, row] : by_process) {
    const Process& process = tasks.processes[index];
    std::tie(row.pid, row.parent, row.name, row.arguments, row.count) =
        std::tie(process.pid, process.parent, process.name, process.arguments, process.count);
    rows.push_back(std::move(row));
  }
  return bounded(recording, std::move(rows));
}

TaskRows thread_rows(const Recording& recording, const std::vector<Cost>& by_task) {
  TaskRows rows;
  for (std::size_t task = 0; task < recording.tasks.threads.size(); ++task) {
    if (!recording.shows(task)) continue;
    const Thread& thread = recording.tasks.threads[task];
    const Process& process = recording.tasks.processes[thread.process];
    add_task(recording, by_task, task,
             rows.emplace_back(TaskRow{.pid = process.pid,
                                       .tid = thread.tid,
                                       .name = thread.name,
                                       .process_name = process.name,
                                       .count = thread.count}));
  }
  return bounded(recording, std::move(rows));
}

TaskRows add_up_by_name(const Recording& recording, const TaskRows& rows) {
  TaskRows groups = grouped(rows);
  judge_tasks(recording, groups);
  return groups;
}

TaskRow add_up(const Recording& recording, const std::vector<Cost>& by_task,
               const std::vector<bool>& is_selected) {
  TaskRows sum(1);
  for (std::size_t task = 0; task < is_selected.size(); ++task) {
    if (is_selected[task]) add_task(recording, by_task, task, sum.front());
  }
  judge_tasks(recording, sum);
  return sum.front();
}

}  // namespace joules::profile
