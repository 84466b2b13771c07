// One node of a job. Each rank alone takes the others for strangers, and ranks that work in step cannot tell
// their power from each other's. So the node's energy is fitted and divided anew, among all of them at once.
#pragma once

#include <vector>

#include "cluster/node_join.hpp"
#include "domain/measurement.hpp"

namespace joules::cluster {

struct NodeResult {
  /// It always has a profile. Its measurement has the domains of the total only.
  profile::Recording recording;
  NodeRow row;
  std::vector<RankRow> ranks;
  /// Each rank's, scaled to its share.
  std::vector<RegionTotal> regions;
};

/// Sees a node's energy over time, which starts at 0.
class NodeObserver {
 public:
  virtual ~NodeObserver() = default;
  virtual void add_energy(const std::string& domain, const TimedJoules& piece) = 0;
  virtual void add_work(const attribute::Window& window, const attribute::WindowShares& shares) = 0;
};

class Node {
 public:
  void add(RankRecording recording);
  bool is_empty() const { return ranks_.empty(); }
  /// That of all ranks so far.
  const profile::CallTable& calls() const { return merged_.profile->calls; }
  /// After the last rank. `with_errors` asks for those of the fitted powers. The observer may be null.
  NodeResult merge(bool with_errors, NodeObserver* observer);

 private:
  struct SavedRank {
    /// Without its table of calls.
    RankRecording recording;
    std::vector<std::uint32_t> sites;
    std::int64_t start_monotonic_ns = 0;

    const profile::Run& run() const { return recording.run; }
    const detail::DomainData* domain(const std::string& name) const;
  };

  void lay_out_members();
  void choose_counters();
  void choose_baseline();
  detail::DomainData describe_counter(std::uint32_t counter, double joules, bool has_gap) const;
  void add_rank_rows(std::vector<profile::Cost> costs, NodeResult& result) const;

  profile::Recording merged_{.profile = profile::Profile{}};
  std::vector<SavedRank> ranks_;
  /// In the order of `ranks_`.
  std::vector<NodeMember> members_;
  std::vector<std::uint32_t> leaf_of_path_;
  std::vector<RankInterval> leaders_;
  std::vector<NodeCounter> counters_;
  /// For each counter, that of the first rank with it in its total.
  std::vector<detail::DomainData> domains_;
};

}  // namespace joules::cluster
