#include "attribute/fit_columns.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_map>

namespace joules::attribute {
namespace {

// A part stands apart from its whole only if there is enough of both it and the rest.
void lay_out(GroupedColumns& members, std::span<const std::uint32_t> group_of_member, double least_seconds,
             double least_rest_of_all_seconds) {
  struct Group {
    double cpu_seconds = 0;
    std::uint32_t column = GroupedColumns::none;
  };
  const std::vector<double>& seconds = members.cpu_seconds;
  std::unordered_map<std::uint32_t, Group> groups;
  for (std::size_t member = 0; member < seconds.size(); ++member)
    groups[group_of_member[member]].cpu_seconds += seconds[member];
  const double all_seconds = std::accumulate(seconds.begin(), seconds.end(), 0.0);

  // The busiest members get neighbouring columns, which the draws of errors keep independent of each other.
  std::vector<std::uint32_t> order(seconds.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](std::uint32_t a, std::uint32_t b) { return seconds[a] > seconds[b]; });
  members.columns.resize(seconds.size());
  members.end = members.first_group;
  for (const std::uint32_t member : order) {
    Group& group = groups[group_of_member[member]];
    if (group.column == GroupedColumns::none && group.cpu_seconds >= least_seconds &&
        std::max(0.0, all_seconds - group.cpu_seconds) >= least_rest_of_all_seconds)
      group.column = members.end++;
    members.columns[member][0] = group.column;
  }
  members.first_member = members.end;
  for (const std::uint32_t member : order) {
    const double rest_of_group = groups[group_of_member[member]].cpu_seconds - seconds[member];
    const bool stands_apart = std::min(seconds[member], rest_of_group) >= least_seconds;
    members.columns[member][1] = stands_apart ? members.end++ : GroupedColumns::none;
  }
}

std::map<std::uint32_t, double> find_steady_cpus(std::span<const Block> blocks, const GroupedColumns& tasks) {
  constexpr double least_cpus = 0.5;
  constexpr double most_deviation_cpus = 0.3;
  struct Sums {
    double cpu_seconds = 0;
    double squares = 0;
  };
  std::map<std::uint32_t, Sums> sums;
  double seconds = 0;
  for (const Block& block : blocks) {
    for (const Window& window : block.windows) {
      seconds += window.seconds();
      std::map<std::uint32_t, double> in_window;
      for (const Activity& activity : window.activities) {
        for (const std::uint32_t column : tasks.of(activity.task)) in_window[column] += activity.cpu_seconds;
      }
      for (const auto& [column, cpu_seconds] : in_window) {
        sums[column].cpu_seconds += cpu_seconds;
        sums[column].squares += cpu_seconds * cpu_seconds / window.seconds();
      }
    }
  }
  std::map<std::uint32_t, double> steady;
  for (const auto& [column, sum] : sums) {
    const double cpus = sum.cpu_seconds / seconds;
    const double variance = sum.squares / seconds - cpus * cpus;
    if (column != GroupedColumns::none && cpus >= least_cpus &&
        variance < most_deviation_cpus * most_deviation_cpus)
      steady[column] = cpus;
  }
  return steady;
}

}  // namespace

double GroupedColumns::watts(std::size_t member, std::span<const double> x) const {
  double sum = 0;
  for (const std::uint32_t column : of(member)) sum += column != none ? x[column] : 0;
  return sum;
}

FitColumns::FitColumns(std::span<const Block> blocks, const Likeness& likeness) {
  paths.cpu_seconds.resize(likeness.leaf_of_path.size());
  tasks.cpu_seconds.resize(likeness.kind_of_task.size());
  for (const Block& block : blocks) {
    for (const Window& window : block.windows) {
      for (const Activity& activity : window.activities) {
        paths.cpu_seconds[activity.path] += activity.cpu_seconds;
        if (activity.task < tasks.cpu_seconds.size())
          tasks.cpu_seconds[activity.task] += activity.cpu_seconds;
      }
    }
  }
  paths.first_group = other_column + 1;
  lay_out(paths, likeness.leaf_of_path, least_path_seconds, 0);
  tasks.first_group = paths.end;
  lay_out(tasks, likeness.kind_of_task, least_task_seconds, least_task_seconds);
  if (tasks.end > tasks.first_group) steady_cpus = find_steady_cpus(blocks, tasks);
}

}  // namespace joules::attribute
