#include "process/tree_account.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

namespace joules::process {
namespace {

// The kernel's counts of one process's time differ by less than this, which is then no child's.
constexpr double least_unseen_seconds = 0.001;

}  // namespace

// Each process that has ended is now part of the children's time of its nearest ancestor that has not.
void TreeAccount::hand_up(const std::unordered_map<int, Member>& ended, double elapsed_seconds) {
  for (const auto& [pid, member] : ended) {
    int ancestor = member.latest.parent;
    auto between = ended.find(ancestor);
    for (std::size_t steps = 0; between != ended.end() && steps < ended.size(); ++steps) {
      ancestor = between->second.latest.ignores_children ? 0 : between->second.latest.parent;
      between = ended.find(ancestor);
    }
    const auto heir = members_.find(ancestor);
    if (heir == members_.end() || heir->second.latest.ignores_children) continue;
    heir->second.counted_children_seconds += member.latest.own_seconds + member.counted_children_seconds;
    // One that was young when it was seen may be just one of many short ones, whose time it must not get.
    heir->second.tails.push_back(
        {pid, std::min(member.busy_cpus * elapsed_seconds, member.latest.own_seconds)});
  }
}

// Returns the time that is left for children that were never seen.
double TreeAccount::settle_children(Member& member, std::vector<ProcessUse>& uses) {
  const std::vector<Tail> tails = std::exchange(member.tails, {});
  const double surplus_seconds = member.latest.children_seconds - member.counted_children_seconds;
  if (surplus_seconds < least_unseen_seconds) return 0;
  member.counted_children_seconds = member.latest.children_seconds;
  double most_seconds = 0;
  for (const Tail& tail : tails) most_seconds += tail.most_seconds;
  if (most_seconds == 0) return surplus_seconds;
  const double tails_seconds = std::min(surplus_seconds, most_seconds);
  for (const Tail& tail : tails)
    uses.push_back({.pid = tail.pid, .cpu_seconds = tails_seconds * tail.most_seconds / most_seconds});
  return surplus_seconds - tails_seconds;
}

std::vector<ProcessUse> TreeAccount::advance(std::span<const ProcessReading> tree, double elapsed_seconds) {
  std::unordered_map<int, Member> ended = std::exchange(members_, {});
  for (const ProcessReading& reading : tree) {
    const auto known = ended.find(reading.pid);
    if (known != ended.end() && known->second.latest.start_ticks == reading.start_ticks)
      members_.insert(ended.extract(known));
  }
  hand_up(ended, elapsed_seconds);

  // An ended process's uses come first, since a new one may have its pid.
  std::vector<ProcessUse> uses;
  std::vector<ProcessUse> of_living;
  for (const ProcessReading& reading : tree) {
    const auto [entry, is_new] = members_.try_emplace(reading.pid, Member{.order = found_count_});
    Member& member = entry->second;
    found_count_ += is_new ? 1 : 0;
    const ProcessReading before = std::exchange(member.latest, reading);
    const double cpu_seconds = std::max(0.0, reading.own_seconds - before.own_seconds);
    member.busy_cpus = std::max(cpu_seconds / std::max(elapsed_seconds, 1e-3), reading.wants_a_cpu ? 1.0 : 0);
    const double lag_seconds = std::uniform_real_distribution(-tick_seconds_, tick_seconds_)(random_) *
                               std::sqrt(cpu_seconds / std::max(elapsed_seconds, 1e-3));
    // A server's process may change its arguments, and keep its name.
    member.looks = reading.name == before.name ? member.looks + 1 : 1;
    of_living.push_back({.pid = reading.pid,
                         .parent = reading.parent,
                         .cpu_seconds = cpu_seconds,
                         .unseen_children_seconds = settle_children(member, uses),
                         .is_new = is_new,
                         .name = std::has_single_bit(member.looks) ? reading.name : "",
                         .noise_seconds = lag_seconds - std::exchange(member.lag_seconds, lag_seconds)});
  }
  for (const auto& [pid, member] : ended) uses.push_back({.pid = pid, .has_ended = true});
  uses.insert(uses.end(), of_living.begin(), of_living.end());
  return uses;
}

std::vector<ProcessReading> TreeAccount::members() const {
  std::vector<const Member*> in_order;
  in_order.reserve(members_.size());
  for (const auto& [pid, member] : members_) in_order.push_back(&member);
  std::sort(in_order.begin(), in_order.end(),
            [](const Member* a, const Member* b) { return a->order < b->order; });
  std::vector<ProcessReading> readings;
  readings.reserve(in_order.size());
  for (const Member* member : in_order) readings.push_back(member->latest);
  return readings;
}

}  // namespace joules::process
