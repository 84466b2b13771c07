// A job's power over time. Nodes' clocks may disagree, so each node's time starts with its first rank.
#pragma once

#include <map>
#include <unordered_map>

#include "cluster/counter_relay.hpp"
#include "cluster/job.hpp"
#include "profile/timeline.hpp"

namespace joules::cluster {

class JobTimelineBuilder {
 public:
  /// `merged` came from an earlier merge of the same ranks, and must outlive this. There are at most
  /// `span_count` spans, and fewer where nodes or sites are very many.
  JobTimelineBuilder(const Result& merged, std::size_t span_count);

  /// `sites` are the job's, for each of the node's.
  void begin_node(std::vector<std::uint32_t> sites);
  void add_energy(const std::string& domain, const TimedJoules& piece);
  void add_work(const attribute::Window& window, const attribute::WindowShares& shares);
  profile::Timeline take();

 private:
  template <typename Add>
  void spread(std::int64_t start_ns, std::int64_t end_ns, Add add);

  const Result& merged_;
  std::int64_t span_ns_ = 1;
  profile::Timeline timeline_;
  std::vector<std::unordered_map<std::uint32_t, profile::Cost>> costs_;
  std::vector<std::uint32_t> sites_;
  /// When each domain's counter last moved on this node.
  std::map<std::string, std::int64_t> stands_since_ns_;
};

}  // namespace joules::cluster
