#include <algorithm>

#include "domain/measurement.hpp"
#include "report/caption.hpp"
#include "report/terminal/terminal.hpp"
#include "text/encoding.hpp"
#include "text/number.hpp"
#include "text/strings.hpp"
#include "text/table.hpp"
#include "text/units.hpp"

namespace joules::report {
namespace {

using cluster::Job;

std::string against_mean(double joules, double mean_joules) {
  const double excess = std::round(1000 * (joules / mean_joules - 1)) / 1000;
  return (excess > 0 ? "+" : "") + text::percent(excess == 0 ? 0 : excess);
}

// All rows in their order, or the highest and the lowest with a gap between them.
template <typename Row, typename Joules, typename Cells>
void add_extreme_rows(text::Table& table, const std::vector<Row>& rows, std::size_t row_count, Joules joules,
                      Cells cells) {
  std::vector<const Row*> order;
  order.reserve(rows.size());
  for (const Row& row : rows) order.push_back(&row);
  const std::size_t hidden_count = rows.size() - std::min(rows.size(), row_count);
  if (hidden_count > 0) {
    std::stable_sort(order.begin(), order.end(), [&](const Row* a, const Row* b) {
      return std::fmax(joules(*a), 0) > std::fmax(joules(*b), 0);
    });
  }
  for (std::size_t index = 0; index < order.size(); ++index) {
    if (hidden_count > 0 && index == (row_count + 1) / 2) {
      table.add_row({"(" + std::to_string(hidden_count) + " more)"});
      index += hidden_count - 1;
    } else {
      table.add_row(cells(*order[index]));
    }
  }
}

std::string job_headline(const Result& result) {
  const Job& job = *result.job;
  const profile::Run& run = result.run;
  std::vector<std::string> total = {
      "whole nodes", text::joules(run.measurement.joules(), digits_of(run)),
      to_string(run.measurement.quality()),
      run.ledger.gpu != 0 ? "each node and GPU counted once" : "each node counted once"};
  std::vector<std::string> share = {"the job's share", text::joules(run.ledger.program, digits_of(run)),
                                    share_text(run), "CPU and DRAM"};
  if (run.ledger.gpu != 0)
    share.back() += ", and " + text::joules(run.ledger.gpu, digits_of(run)) + " in its GPUs";
  if (const std::string range = domain::likely_range_text(run.measurement, run.measurement.joules());
      !range.empty())
    total.back() += "; " + range;
  if (job.has_shared_node()) {
    const auto count =
        std::count_if(job.nodes.begin(), job.nodes.end(), [](const auto& node) { return node.is_shared; });
    share.back() += "; the job had only part of " + text::counted(count, "node");
    std::swap(total, share);
  }
  text::Table table("lrll");
  table.add_row(total);
  table.add_row(share);
  return "Energy of " + command_title(run) + ": " + cluster::job_size_text(job) + " (" +
         text::printable(job.launcher + " " + job.name) + ")\n" + table.render("  ");
}

std::string table_by_node(const Job& job, std::size_t row_count) {
  double sum_joules = 0;
  double count = 0;
  for (const cluster::NodeRow& node : job.nodes) {
    sum_joules += std::fmax(node.joules, 0);
    count += std::isnan(node.joules) ? 0 : 1;
  }
  text::Table table("lrrrrrrll");
  table.add_row({"node", "ranks", "energy", "vs mean", "power", "time", "job's share", "quality", ""});
  add_extreme_rows(
      table, job.nodes, row_count, [](const cluster::NodeRow& node) { return node.joules; },
      [&](const cluster::NodeRow& node) -> std::vector<std::string> {
        return {node.host,
                std::to_string(node.ranks.size()),
                text::joules(node.joules, domain::digits_for(node.quality)),
                against_mean(node.joules, sum_joules / count),
                text::watts(node.joules / node.seconds, domain::digits_for(node.quality)),
                text::seconds(node.seconds),
                text::joules(node.ledger.program, domain::digits_for(node.quality)),
                to_string(node.quality),
                node.is_shared ? "shared: others used " +
                                     text::joules(node.ledger.other, domain::digits_for(node.quality))
                               : ""};
      });
  return "\nBy node\n" + table.render("  ");
}

std::string table_by_rank(const Job& job, std::size_t row_count) {
  const double mean_joules = job.mean_rank_joules();
  text::Table table("rlrrrrl");
  table.add_row({"rank", "node", "share", "vs mean", "CPU time", "time", ""});
  add_extreme_rows(
      table, job.ranks, row_count, [](const cluster::RankRow& rank) { return rank.program_joules; },
      [&](const cluster::RankRow& rank) -> std::vector<std::string> {
        std::string note =
            rank.exit_status.value_or(0) != 0 ? "exit status " + std::to_string(*rank.exit_status) : "";
        if (rank.was_killed) note = note.empty() ? "killed, or still runs" : "killed: " + note;
        return {std::to_string(rank.number),
                job.nodes[rank.node].host,
                text::joules(rank.program_joules, domain::digits_for(job.nodes[rank.node].quality)),
                against_mean(rank.program_joules, mean_joules),
                text::seconds(rank.cpu_seconds),
                text::seconds(rank.seconds),
                note};
      });
  const std::string imbalance =
      std::isnan(job.imbalance())
          ? ""
          : " (imbalance: the highest is " + text::fixed(job.imbalance(), 2) + " times the mean)";
  return "\nBy rank" + imbalance + "\n" + table.render("  ") +
         (job.missing_ranks.empty() ? "" : "  missing: " + cluster::name_ranks(job.missing_ranks) + "\n");
}

std::string table_by_region(const Job& job, std::size_t row_count) {
  if (job.regions.empty()) return "";
  text::Table table("lrrrrrrl");
  table.add_row({"region", "ranks", "calls", "time", "energy", "self", "highest/mean", "quality"});
  for (std::size_t index = 0; index < std::min(row_count, job.regions.size()); ++index) {
    const cluster::RegionTotal& region = job.regions[index];
    table.add_row(
        {region.name, std::to_string(region.rank_count), std::to_string(region.calls),
         text::seconds(region.seconds), text::joules(region.joules, domain::digits_for(region.quality)),
         text::joules(region.self_joules, domain::digits_for(region.quality)),
         text::fixed(region.most_joules * region.rank_count / region.joules, 2), to_string(region.quality)});
  }
  if (job.regions.size() > row_count)
    table.add_row({"(" + std::to_string(job.regions.size() - row_count) + " more)"});
  return "\nBy region\n" + table.render("  ");
}

}  // namespace

std::string job_text(const Result& result, std::size_t row_count) {
  const Job& job = *result.job;
  return job_headline(result) + "\n" + run_tables(result.run) + table_by_node(job, row_count) +
         table_by_rank(job, row_count) + table_by_region(job, row_count);
}

}  // namespace joules::report
