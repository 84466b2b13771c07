// The ranks of one node as one recording: each counter once, with all that the ranks ran meanwhile.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "cluster/counter_relay.hpp"
#include "cluster/job.hpp"

namespace joules::cluster {

inline constexpr std::uint32_t no_counter = UINT32_MAX;

/// A rank, on its node's clock and in its node's numbers.
struct NodeMember {
  std::int64_t start_ns = 0;
  std::int64_t end_ns = 0;
  std::function<WindowCursor()> read_windows;
  /// For each of the rank's sites, the node's site and its path in the fit, and the first of the rank's
  /// tasks.
  std::vector<attribute::Activity> activity_of_site;
  /// The node's counter for each of the rank's domains, or no_counter.
  std::vector<std::uint32_t> counter_of_domain;
};

struct NodeCounter {
  bool is_gpu = false;
  std::vector<RankInterval> intervals;
};

struct NodeVisitor {
  /// An activity's task is its member.
  std::function<void(attribute::Block)> block;
  /// Each counter's energy, in pieces that never overlap. NaN where a reading failed. May be empty.
  std::function<void(std::uint32_t counter, const TimedJoules&)> energy;
};

/// The windows are those of the members in `leaders`. `members` are in order of their start, and only
/// those that run at the same time are read at the same time.
void join_ranks(std::span<const NodeMember> members, std::span<const RankInterval> leaders,
                std::span<const NodeCounter> counters, const NodeVisitor& visit);

}  // namespace joules::cluster
