#include "cluster/gpu_merger.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace joules::cluster {
namespace {

using attribute::GpuPool;
using attribute::GpuWindow;

std::int64_t middle_ns(const GpuWindow& window) { return std::midpoint(window.start_ns, window.end_ns); }

// Each rank found the same steps, a few milliseconds apart, so one rank's are believed at a time.
GpuPool relay_steps(const std::vector<GpuPool>& views) {
  GpuPool joined{views.front().domain, views.front().uuid, views.front().start_watts};
  for (const GpuPool& view : views) {
    for (const GpuWindow& window : view.windows) {
      const std::int64_t covered_ns = joined.windows.empty() ? INT64_MIN : joined.windows.back().end_ns;
      if (middle_ns(window) > covered_ns)
        joined.windows.push_back({std::max(covered_ns, window.start_ns), window.end_ns, window.joules});
    }
  }
  return joined;
}

// A long recording has joined its windows, and one of those may cover several of the node's.
void spread_activities(const GpuWindow& window, std::vector<GpuWindow>& windows) {
  const auto first = std::partition_point(windows.begin(), windows.end() - 1, [&](const GpuWindow& each) {
    return middle_ns(each) < window.start_ns;
  });
  const auto last = std::partition_point(
      first + 1, windows.end(), [&](const GpuWindow& each) { return middle_ns(each) < window.end_ns; });
  const auto part = 1 / static_cast<float>(last - first);
  for (auto into = first; into != last; ++into) {
    for (const attribute::GpuActivity& each : window.activities) {
      into->activities.push_back({each.site, each.is_overlapped, into == first ? each.launches : 0,
                                  part * each.run_seconds, part * each.shared_seconds,
                                  part * each.seen_seconds, part * each.edge_seconds});
    }
  }
}

// Processes take turns on a GPU, or share it, while each one's kernels seem to run all the time.
void share_among_ranks(GpuWindow& window) {
  window.merge_equal_activities();
  const auto part = static_cast<float>(std::min(1.0, window.seconds() / window.busy_seconds()));
  for (attribute::GpuActivity& activity : window.activities) {
    for (float* seconds : {&activity.shared_seconds, &activity.seen_seconds, &activity.edge_seconds})
      *seconds *= part;
  }
}

GpuPool join_views(std::vector<GpuPool> views) {
  std::stable_sort(views.begin(), views.end(), [](const GpuPool& a, const GpuPool& b) {
    return a.windows.front().start_ns < b.windows.front().start_ns;
  });
  GpuPool joined = relay_steps(views);
  for (const GpuPool& view : views) {
    for (const GpuWindow& window : view.windows) spread_activities(window, joined.windows);
  }
  std::for_each(joined.windows.begin(), joined.windows.end(), share_among_ranks);
  return joined;
}

}  // namespace

void GpuMerger::add(RankRecording& recording) {
  std::optional<profile::GpuProfile> own = std::exchange(recording.gpu, std::nullopt);
  if (!own) return;
  if (!merged_) {
    merged_.emplace().shares.emplace();
    merged_->kernels.filters = own->kernels.filters;
  }
  if (own->kernels.attribution == profile::Attribution::time)
    merged_->kernels.attribution = profile::Attribution::time;
  const std::vector<std::uint32_t> sites = merged_->kernels.calls.add_all(own->kernels.calls);
  if (rank_count_++ == 0 && own->shares) saved_shares_.emplace().add(*own->shares, sites);
  const std::int64_t start_ns = recording.run.rank->to_monotonic_ns(recording.start_unix_ns);
  for (GpuPool& pool : own->pools) {
    for (GpuWindow& window : pool.windows) {
      window.start_ns += start_ns;
      window.end_ns += start_ns;
      for (attribute::GpuActivity& activity : window.activities) activity.site = sites[activity.site];
    }
    if (!pool.windows.empty()) pools_by_uuid_[pool.uuid].push_back(std::move(pool));
  }
}

void GpuMerger::close_node() {
  if (rank_count_ == 1 && saved_shares_) {
    merged_->shares->add(*saved_shares_);
  } else if (rank_count_ > 0) {
    std::vector<GpuPool> pools;
    pools.reserve(pools_by_uuid_.size());
    for (auto& [uuid, views] : pools_by_uuid_) pools.push_back(join_views(std::move(views)));
    merged_->shares->add(merged_->divide(pools));
  }
  pools_by_uuid_.clear();
  saved_shares_.reset();
  rank_count_ = 0;
}

std::optional<profile::GpuProfile> GpuMerger::finish(const profile::Run& job) {
  if (merged_) merged_->set_costs(job);
  return std::move(merged_);
}

}  // namespace joules::cluster
