// One node of a job. Each rank alone takes the others for strangers, and ranks that work in step cannot tell
// their power from each other's. So the node's energy is fitted and divided anew, among all of them at once.
#pragma once

#include <vector>

#include "cluster/job_timeline.hpp"
#include "cluster/node_join.hpp"
#include "domain/measurement.hpp"

namespace joules::cluster {

struct NodeResult {
  /// The node's recording always has a profile, and its measurement has only the domains of the total.
  profile::Recording recording;
  NodeRow row;
  std::vector<RankRow> ranks;
  /// The regions of each rank, scaled to that rank's share.
  std::vector<RegionTotal> regions;
};

class Node {
 public:
  void add(RankRecording recording);
  bool is_empty() const { return ranks_.empty(); }
  /// The calls of all ranks so far.
  const profile::CallTable& calls() const { return merged_.profile->calls; }
  /// Call it after the last rank. `with_errors` asks for the fit's errors too. The timeline may be null.
  NodeResult merge(bool with_errors, JobTimelineBuilder* timeline);

 private:
  struct SavedRank {
    /// The recording has given up its table of calls to the node's.
    RankRecording recording;
    std::vector<std::uint32_t> sites;
    std::int64_t start_monotonic_ns = 0;
    /// Its threads are numbered after those of the ranks before it.
    std::uint32_t task_count = 1;
    std::uint32_t first_task = 0;

    const profile::Run& run() const { return recording.run; }
  };

  void lay_out_members();
  void choose_counters();
  void choose_baseline();
  detail::DomainData describe_counter(std::uint32_t counter, double joules, bool has_gap) const;
  void add_rank_rows(std::vector<profile::Cost> by_task, NodeResult& result) const;

  profile::Recording merged_{.profile = profile::Profile{}};
  std::vector<SavedRank> ranks_;
  /// There is one member for each of `ranks_`, in their order.
  std::vector<NodeMember> members_;
  std::vector<std::uint32_t> leaf_of_path_;
  std::vector<RankInterval> leaders_;
  std::vector<NodeCounter> counters_;
  /// For each counter, that of the first rank with it in its total.
  std::vector<detail::DomainData> domains_;
};

}  // namespace joules::cluster
