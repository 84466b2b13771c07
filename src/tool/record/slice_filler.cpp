#include "record/slice_filler.hpp"

#include <algorithm>

#include "os/system.hpp"

namespace joules::record {

void SliceFiller::add_time(std::uint32_t site, std::uint32_t fit_path, std::int64_t begin_ns,
                           std::int64_t end_ns) {
  if (end_ns > std::max<std::int64_t>(begin_ns, 0))
    spans_.push_back({site, fit_path, std::max<std::int64_t>(begin_ns, 0), end_ns});
}

void SliceFiller::fill(profile::Slice& slice, bool is_last) {
  std::vector<Span> inside;
  for (Span& span : spans_) {
    const std::int64_t cut_ns = is_last ? span.end_ns : std::min(span.end_ns, slice.end_ns);
    if (span.begin_ns >= cut_ns) continue;
    inside.push_back({span.site, span.fit_path, span.begin_ns, cut_ns});
    span.begin_ns = cut_ns;
  }
  std::erase_if(spans_, [](const Span& span) { return span.begin_ns == span.end_ns; });

  std::sort(inside.begin(), inside.end(),
            [](const Span& a, const Span& b) { return a.begin_ns < b.begin_ns; });
  std::int64_t running_ns = 0;
  std::int64_t covered_until_ns = 0;
  for (const Span& span : inside) {
    running_ns += std::max<std::int64_t>(0, span.end_ns - std::max(span.begin_ns, covered_until_ns));
    covered_until_ns = std::max(covered_until_ns, span.end_ns);
  }
  slice.window.running_seconds = std::min(slice.window.seconds, os::to_seconds(running_ns));

  std::sort(inside.begin(), inside.end(), [](const Span& a, const Span& b) { return a.site < b.site; });
  std::int64_t site_ns = 0;
  for (std::size_t i = 0; i < inside.size(); ++i) {
    site_ns += inside[i].end_ns - inside[i].begin_ns;
    if (i + 1 < inside.size() && inside[i + 1].site == inside[i].site) continue;
    slice.add_activity({inside[i].fit_path, os::to_seconds(site_ns), inside[i].site});
    site_ns = 0;
  }
}

}  // namespace joules::record
