#include "attribute/gpu_window.hpp"

#include <algorithm>
#include <utility>

namespace joules::attribute {

double GpuWindow::busy_seconds() const {
  double sum = 0;
  for (const GpuActivity& activity : activities) sum += activity.shared_seconds;
  return sum;
}

void GpuWindow::extend(const GpuWindow& next) {
  end_ns = next.end_ns;
  joules += next.joules;
  activities.insert(activities.end(), next.activities.begin(), next.activities.end());
  merge_equal_activities();
}

void GpuWindow::merge_equal_activities() {
  const auto key = [](const GpuActivity& of) { return std::pair(of.site, of.is_overlapped); };
  std::stable_sort(activities.begin(), activities.end(),
                   [&](const GpuActivity& a, const GpuActivity& b) { return key(a) < key(b); });
  std::vector<GpuActivity> merged;
  for (const GpuActivity& part : activities) {
    if (merged.empty() || key(merged.back()) != key(part)) merged.push_back({part.site, part.is_overlapped});
    GpuActivity& sum = merged.back();
    sum.launches += part.launches;
    sum.run_seconds += part.run_seconds;
    sum.shared_seconds += part.shared_seconds;
    sum.seen_seconds += part.seen_seconds;
    sum.edge_seconds += part.edge_seconds;
  }
  merged.shrink_to_fit();
  activities = std::move(merged);
}

std::size_t size_of(const std::vector<GpuPool>& pools) {
  std::size_t size = 0;
  for (const GpuPool& pool : pools) {
    for (const GpuWindow& window : pool.windows) size += 2 + window.activities.size();
  }
  return size;
}

void lengthen_windows(GpuPool& pool, std::int64_t least_ns) {
  for (GpuWindow& window : std::exchange(pool.windows, {})) {
    if (!pool.windows.empty() && pool.windows.back().end_ns - pool.windows.back().start_ns < least_ns) {
      pool.windows.back().extend(window);
    } else {
      pool.windows.push_back(std::move(window));
    }
  }
}

}  // namespace joules::attribute
