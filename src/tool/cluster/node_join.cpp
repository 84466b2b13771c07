#include "cluster/node_join.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <utility>

namespace joules::cluster {
namespace {

// A member's windows on the node's clock. The machine's CPU time, read once a block, is spread over them.
class MemberCursor {
 public:
  explicit MemberCursor(const NodeMember& member)
      : read_(member.read_windows()), offset_ns_(member.start_ns) {
    read_block();
  }

  bool has_ended() const { return block_.empty(); }
  const attribute::Window& window() const { return block_.front(); }
  bool window_ends_block() const { return block_.size() == 1; }

  /// The fraction of the window that lies before `until_ns` and was not taken yet.
  double take(std::int64_t until_ns) {
    const double reached = until_ns >= window().end_ns
                               ? 1
                               : static_cast<double>(until_ns - window().start_ns) /
                                     static_cast<double>(window().end_ns - window().start_ns);
    return reached - std::exchange(taken_, reached);
  }

  void advance() {
    taken_ = 0;
    block_.pop_front();
    if (block_.empty()) read_block();
  }

 private:
  void read_block() {
    double seconds = 0;
    double other_cpu_seconds = 0;
    for (std::optional<attribute::Window> next;
         seconds < attribute::least_block_seconds && (next = read_());) {
      next->start_ns += offset_ns_;
      next->end_ns += offset_ns_;
      seconds += next->seconds();
      other_cpu_seconds += next->other_cpu_seconds;
      block_.push_back(std::move(*next));
    }
    for (attribute::Window& each : block_)
      each.other_cpu_seconds = seconds > 0 ? other_cpu_seconds * each.seconds() / seconds : 0;
  }

  WindowCursor read_;
  std::int64_t offset_ns_;
  std::deque<attribute::Window> block_;
  double taken_ = 0;
};

class RankJoiner {
 public:
  RankJoiner(std::span<const NodeMember> members, std::span<const NodeCounter> counters,
             const NodeVisitor& visit)
      : members_(members), counters_(counters), visit_(visit) {
    for (const NodeCounter& counter : counters) relays_.emplace_back(counter.intervals, counter.is_gpu);
  }

  void follow(const RankInterval& leader) {
    open_members_until(leader.start_ns + 1);
    std::int64_t now_ns = leader.start_ns;
    for (auto cursor = cursors_.find(leader.member); cursor != cursors_.end();
         cursor = cursors_.find(leader.member)) {
      const bool ends_block = cursor->second.window_ends_block();
      const std::int64_t end_ns = std::max(now_ns, cursor->second.window().end_ns);
      add_window(leader.member, std::exchange(now_ns, end_ns), end_ns);
      if (ends_block && blocks_.seconds() >= attribute::least_block_seconds / 2) close_block();
    }
  }

  void close_block() {
    attribute::Block block = blocks_.take(std::max<std::size_t>(1, cursors_.size()));
    if (!block.windows.empty()) visit_.block(std::move(block));
  }

 private:
  void open_members_until(std::int64_t until_ns) {
    for (; opened_count_ < members_.size() && members_[opened_count_].start_ns < until_ns; ++opened_count_) {
      MemberCursor cursor(members_[opened_count_]);
      if (!cursor.has_ended()) cursors_.emplace(opened_count_, std::move(cursor));
    }
  }

  void add_window(std::uint32_t leader, std::int64_t start_ns, std::int64_t end_ns) {
    open_members_until(end_ns);
    window_ = {start_ns, end_ns};
    // In order of their start, which is the order that the relays need.
    for (auto& [member, cursor] : cursors_) {
      while (!cursor.has_ended() &&
             std::min(cursor.window().start_ns + 1, cursor.window().end_ns) <= end_ns) {
        add_work(member, cursor.window(), cursor.take(end_ns), member == leader);
        if (cursor.window().end_ns > end_ns) break;
        add_energy(member, cursor.window());
        cursor.advance();
      }
    }
    std::erase_if(cursors_, [](const auto& entry) { return entry.second.has_ended(); });
    window_.running_seconds = std::min(window_.running_seconds, window_.seconds());
    blocks_.add(std::move(window_));
  }

  void add_work(std::uint32_t member, const attribute::Window& own, double fraction, bool leads) {
    double cpu_seconds = own.profiler_cpu_seconds * fraction;
    window_.profiler_cpu_seconds += cpu_seconds;
    window_.running_seconds += own.running_seconds * fraction;
    for (const attribute::Activity& activity : own.activities) {
      window_.activities.push_back(members_[member].activity_of_site[activity.site]);
      window_.activities.back().task += activity.task;
      cpu_seconds += window_.activities.back().cpu_seconds = activity.cpu_seconds * fraction;
      window_.activities.back().noise_seconds = static_cast<float>(activity.noise_seconds * fraction);
    }
    // The leader took the other ranks for other processes.
    window_.other_cpu_seconds += leads ? own.other_cpu_seconds * fraction : -cpu_seconds;
  }

  void add_energy(std::uint32_t member, const attribute::Window& window) {
    for (std::size_t domain = 0; domain < window.domain_joules.size(); ++domain) {
      const std::uint32_t counter = members_[member].counter_of_domain[domain];
      if (counter == no_counter) continue;
      const auto piece =
          relays_[counter].add(member, {window.start_ns, window.end_ns, window.domain_joules[domain]});
      if (!piece) continue;
      if (!counters_[counter].is_gpu && piece->joules > 0) window_.joules += piece->joules;
      if (visit_.energy) visit_.energy(counter, *piece);
    }
  }

  std::span<const NodeMember> members_;
  std::span<const NodeCounter> counters_;
  const NodeVisitor& visit_;
  std::vector<CounterRelay> relays_;
  std::uint32_t opened_count_ = 0;
  std::map<std::uint32_t, MemberCursor> cursors_;
  attribute::Window window_;
  attribute::BlockBuilder blocks_;
};

}  // namespace

void join_ranks(std::span<const NodeMember> members, std::span<const RankInterval> leaders,
                std::span<const NodeCounter> counters, const NodeVisitor& visit) {
  RankJoiner joiner(members, counters, visit);
  for (const RankInterval& leader : leaders) joiner.follow(leader);
  joiner.close_block();
}

}  // namespace joules::cluster
