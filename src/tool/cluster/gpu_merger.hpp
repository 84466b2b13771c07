#pragma once

#include "cluster/job.hpp"

namespace joules::cluster {

/// Adds up the kernels of a job's ranks. To each rank alone, another's kernels on the same GPU are energy
/// that nothing explains, so each GPU is divided anew, among the kernels of all that read it.
class GpuMerger {
 public:
  /// Takes the rank's GPU profile, if it has one. A node's ranks must come together.
  void add(RankRecording& recording);
  void close_node();
  /// Nothing if no rank traced kernels.
  std::optional<profile::GpuProfile> finish(const profile::Run& job);

 private:
  /// Its times are on the node's clock, and its sites are the job's.
  std::map<std::string, std::vector<attribute::GpuPool>> pools_by_uuid_;
  std::size_t rank_count_ = 0;
  /// Those that the node's first rank saved.
  std::optional<attribute::GpuShares> saved_shares_;
  std::optional<profile::GpuProfile> merged_;
};

}  // namespace joules::cluster
