// The tables by process, by thread and by module.
#include <algorithm>
#include <cmath>

#include "profile/modules.hpp"
#include "report/terminal/names.hpp"
#include "report/terminal/terminal.hpp"
#include "text/table.hpp"
#include "text/units.hpp"

namespace joules::report {
namespace {

using profile::TaskRow;
using profile::TaskRows;

class PartTable {
 public:
  PartTable(const profile::Run& run, const std::string& id_heading, const std::string& name_heading)
      : run_(run) {
    table_.add_row(
        {"energy", "±", "share", has_work() ? "per unit" : "", "CPU time", "mean", id_heading, name_heading});
  }

  std::size_t name_width(std::size_t columns) const { return room_beside(columns, has_work() ? 70 : 60); }

  /// Without a doubt, it is a row for the rest.
  void add(const profile::Cost& cost, const profile::Doubt* doubt, int id, const std::string& name) {
    const int digits = digits_of(run_);
    const bool is_judged = doubt != nullptr && cost.cpu_seconds > 0;
    table_.add_row(
        {text::joules(cost.joules, digits), is_judged ? margin_text(doubt->margin_joules, cost.joules) : "",
         text::percent(cost.joules / run_.ledger.program),
         has_work() ? text::joules(cost.joules / run_.work, digits) : "", text::seconds(cost.cpu_seconds),
         is_judged ? power_text(cost.joules / cost.cpu_seconds, doubt->power, digits) : "",
         id != 0 ? std::to_string(id) : "", name});
  }

  template <typename Row>
  void add_rest(const std::vector<Row>& rows, std::size_t shown_count) {
    if (shown_count >= rows.size()) return;
    profile::Cost rest;
    for (const Row& row : std::span(rows).subspan(shown_count)) rest += row.cost;
    add(rest, nullptr, 0, "(" + std::to_string(rows.size() - shown_count) + " more)");
  }

  std::string render() const { return table_.render("  "); }

 private:
  bool has_work() const { return !std::isnan(run_.work); }

  const profile::Run& run_;
  text::Table table_{"rrrrrrrl"};
};

int id_of(const TaskRow& row, bool is_thread) { return is_thread ? row.tid : row.pid; }

std::string task_table(const Result& result, const TaskRows& rows, bool are_threads, std::size_t row_count,
                       std::size_t columns) {
  PartTable table(result.run, are_threads ? "tid" : "pid", are_threads ? "thread" : "process");
  const std::size_t width = table.name_width(columns);
  const TaskRows groups = profile::add_up_by_name(result, rows);
  const bool names_processes = are_threads && result.run.processes && result.run.processes->size() > 1;
  for (const TaskRow& group : std::span(groups).first(std::min(groups.size(), row_count))) {
    const std::string owner =
        names_processes && group.process_name != group.name ? " of " + group.process_name : "";
    if (const int id = id_of(group, are_threads); id != 0) {
      table.add(group.cost, &group, id,
                are_threads
                    ? group.name + owner
                    : fit_arguments({named_command_line(group.name, group.arguments)}, width).front());
      continue;
    }
    table.add(group.cost, &group, 0,
              group.name + owner + (group.count > 1 ? " × " + std::to_string(group.count) : ""));
    std::vector<const TaskRow*> members;
    std::vector<std::vector<std::string>> lines;
    for (const TaskRow& row : rows) {
      if (row.name != group.name || row.process_name != group.process_name || id_of(row, are_threads) == 0)
        continue;
      members.push_back(&row);
      lines.push_back(named_command_line(row.name, row.arguments));
    }
    const std::vector<std::string> labels = fit_arguments(lines, width - 2);
    for (std::size_t i = 0;
         i < members.size() && static_cast<std::size_t>(members[i] - rows.data()) < row_count; ++i)
      table.add(members[i]->cost, members[i], id_of(*members[i], are_threads), "  " + labels[i]);
  }
  table.add_rest(groups, row_count);
  return table.render();
}

}  // namespace

std::string processes_text(const Result& result, std::size_t row_count, std::size_t columns) {
  return "Processes\n" + task_table(result, result.run.processes.value(), false, row_count, columns);
}

std::string threads_text(const Result& result, std::size_t row_count, std::size_t columns) {
  return "Threads\n" + task_table(result, result.profile.value().threads.value(), true, row_count, columns);
}

std::string modules_text(const Result& result, std::size_t row_count) {
  const std::vector<profile::ModuleRow> rows = profile::module_rows(result.profile.value());
  PartTable table(result.run, "", "module");
  for (const profile::ModuleRow& row : std::span(rows).first(std::min(rows.size(), row_count))) {
    const auto namesakes =
        std::count_if(rows.begin(), rows.end(), [&](const auto& other) { return other.name == row.name; });
    table.add(row.cost, &row, 0, namesakes > 1 && !row.path.empty() ? row.path : row.name);
  }
  table.add_rest(rows, row_count);
  return "Programs and libraries\n" + table.render();
}

std::string parts_text(const Result& result, std::size_t row_count, std::size_t columns) {
  constexpr double least_module_share = 0.01;
  const auto count = [](const std::optional<TaskRows>& rows) {
    std::uint64_t sum = 0;
    for (const TaskRow& row : rows.value_or(TaskRows{})) sum += row.count;
    return sum;
  };
  const std::optional<TaskRows>& processes = result.run.processes;
  const bool has_several = processes && (processes->size() > 1 || count(processes) > 1);
  std::string out = has_several ? "\n" + processes_text(result, row_count, columns) : "";
  if (!result.profile) return out;
  if (count(result.profile->threads) > count(processes))
    out += "\n" + threads_text(result, row_count, columns);
  const std::vector<profile::ModuleRow> modules = profile::module_rows(*result.profile);
  const auto large_count = std::count_if(modules.begin(), modules.end(), [&](const profile::ModuleRow& row) {
    return row.cost.cpu_seconds >= least_module_share * result.run.program_cpu_seconds;
  });
  if (large_count > 1) out += "\n" + modules_text(result, std::min<std::size_t>(large_count, row_count));
  return out;
}

}  // namespace joules::report
