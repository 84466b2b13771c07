#pragma once

#include <map>
#include <string>
#include <vector>

#include "cluster/job_timeline.hpp"
#include "cluster/job_warnings.hpp"
#include "cluster/node.hpp"

namespace joules::cluster {

/// Adds up a job's ranks into one profile, and holds only one node's at a time. A node's ranks must come
/// together.
class JobMerger {
 public:
  /// The timeline may be null.
  JobMerger(std::string launcher, std::string name, int rank_count, JobTimelineBuilder* timeline);

  void add(RankRecording recording);
  /// For a rank that began, and left nothing to count.
  void add_lost(const domain::Rank& rank, const std::string& reason);
  /// Throws Error if all ranks were lost.
  profile::Profile finish();

 private:
  /// Summed over the nodes that have them.
  struct PathErrors {
    std::array<double, attribute::PowerWeights::error_draw_count> joules{};
    double cpu_seconds = 0;
  };

  void enter_node(const std::string& host);
  void close_node();
  void add_costs(const profile::Profile& node, const std::vector<std::uint32_t>& sites);
  void add_totals(const profile::Run& node);
  void add_region(const RegionTotal& region);
  void close_errors();
  /// Returns whether there is any.
  bool name_lacking_ranks(domain::Warnings& warnings);

  profile::Profile merged_;
  Job job_;
  JobTimelineBuilder* timeline_;
  JobWarnings warnings_;
  std::optional<domain::Context> context_;
  std::string host_;
  Node node_;
  std::vector<RankRow> lost_on_node_;
  std::map<std::string, detail::DomainData> domains_;
  std::map<std::string, RegionTotal> regions_;
  /// Until the end, its watts are joules.
  std::optional<profile::Baseline> baseline_ = profile::Baseline{};
  std::vector<PathErrors> path_errors_;
};

}  // namespace joules::cluster
