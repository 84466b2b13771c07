#include "record/window_filler.hpp"

#include <algorithm>

#include "os/system.hpp"

namespace joules::record {

void WindowFiller::add_time(std::uint32_t site, std::uint32_t fit_path, std::int64_t begin_ns,
                            std::int64_t end_ns) {
  if (end_ns > std::max<std::int64_t>(begin_ns, 0))
    intervals_.push_back({site, fit_path, std::max<std::int64_t>(begin_ns, 0), end_ns});
}

void WindowFiller::fill(attribute::Window& window, bool is_last) {
  std::vector<SiteInterval> inside;
  for (SiteInterval& interval : intervals_) {
    const std::int64_t cut_ns = is_last ? interval.end_ns : std::min(interval.end_ns, window.end_ns);
    if (interval.begin_ns >= cut_ns) continue;
    inside.push_back({interval.site, interval.fit_path, interval.begin_ns, cut_ns});
    interval.begin_ns = cut_ns;
  }
  std::erase_if(intervals_,
                [](const SiteInterval& interval) { return interval.begin_ns == interval.end_ns; });

  std::sort(inside.begin(), inside.end(),
            [](const SiteInterval& a, const SiteInterval& b) { return a.begin_ns < b.begin_ns; });
  std::int64_t running_ns = 0;
  std::int64_t covered_until_ns = 0;
  for (const SiteInterval& interval : inside) {
    running_ns += std::max<std::int64_t>(0, interval.end_ns - std::max(interval.begin_ns, covered_until_ns));
    covered_until_ns = std::max(covered_until_ns, interval.end_ns);
  }
  window.running_seconds = std::min(window.seconds(), os::to_seconds(running_ns));

  std::sort(inside.begin(), inside.end(),
            [](const SiteInterval& a, const SiteInterval& b) { return a.site < b.site; });
  std::int64_t site_ns = 0;
  for (std::size_t i = 0; i < inside.size(); ++i) {
    site_ns += inside[i].end_ns - inside[i].begin_ns;
    if (i + 1 < inside.size() && inside[i + 1].site == inside[i].site) continue;
    window.add_activity({inside[i].fit_path, os::to_seconds(site_ns), inside[i].site});
    site_ns = 0;
  }
}

}  // namespace joules::record
