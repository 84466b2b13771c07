#pragma once

#include <map>
#include <string>
#include <vector>

#include "cluster/gpu_merger.hpp"
#include "cluster/job_warnings.hpp"
#include "cluster/node.hpp"

namespace joules::cluster {

/// Adds up a job's ranks into one result. It holds one node at a time, so a node's ranks must come together.
class JobMerger {
 public:
  /// The timeline may be null.
  JobMerger(std::string launcher, std::string name, int rank_count, JobTimelineBuilder* timeline);

  void add(RankRecording recording);
  /// Notes a rank that began, and left nothing to count.
  void add_lost(const domain::Rank& rank, const std::string& reason);
  /// Throws Error if all ranks were lost.
  Result finish();

 private:
  /// The fit's errors, summed over the nodes that have them.
  struct PathErrors {
    attribute::PowerErrors joules;
    double cpu_seconds = 0;
  };

  void enter_node(const std::string& host);
  void close_node();
  void add_costs(const profile::Recording& node, const std::vector<std::uint32_t>& sites);
  void add_totals(const profile::Run& node);
  void add_region(const RegionTotal& region);
  void close_errors();
  /// Returns whether there is any.
  bool name_lacking_ranks(domain::Warnings& warnings);

  Result merged_;
  /// This profile goes into the result if any rank had one.
  profile::Profile profile_;
  bool has_profile_ = false;
  attribute::Ledger ledger_{NAN, NAN, NAN, NAN};
  Job job_;
  JobTimelineBuilder* timeline_;
  JobWarnings warnings_;
  std::optional<domain::Context> context_;
  std::string host_;
  Node node_;
  GpuMerger gpus_;
  std::vector<RankRow> lost_on_node_;
  std::vector<detail::DomainData> domains_;
  std::map<std::string, RegionTotal> regions_;
  /// Nodes run for different times, so their idle power is added up as energy. Nothing once a node lacks it.
  struct IdleEnergy {
    double joules = 0;
    double margin_joules = 0;
    double cpu_joules = 0;
  };
  std::optional<IdleEnergy> idle_ = IdleEnergy{0, 0, 0};
  std::vector<PathErrors> path_errors_;
  /// The margins of the nodes that have one add up, since all make the same guesses. This is their energy
  /// too.
  double margin_joules_ = 0;
  double joules_with_margin_ = 0;
};

}  // namespace joules::cluster
