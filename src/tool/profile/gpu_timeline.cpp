#include "profile/gpu_timeline.hpp"

namespace joules::profile {

Timeline gpu_timeline(const GpuProfile& gpu, const Timeline& cpu) {
  Timeline timeline;
  if (gpu.pools.empty() || cpu.spans.empty() || !(gpu.kernels.total.joules > 0)) return timeline;
  std::vector<Span>& spans = timeline.spans;
  for (const Span& span : cpu.spans) spans.push_back({span.start_ns, span.end_ns});
  for (const attribute::GpuPool& pool : gpu.pools) {
    for (const attribute::GpuWindow& window : pool.windows) {
      // The first and the last window reach beyond the measurement.
      const std::int64_t end_ns =
          std::max(spans.front().start_ns + 1, std::min(window.end_ns, spans.back().end_ns));
      const std::int64_t start_ns = std::clamp(window.start_ns, spans.front().start_ns, end_ns - 1);
      auto span = std::partition_point(spans.begin(), spans.end(),
                                       [&](const Span& each) { return each.end_ns <= start_ns; });
      for (; span != spans.end() && span->start_ns < end_ns && window.joules > 0; ++span) {
        const double part =
            static_cast<double>(std::min(end_ns, span->end_ns) - std::max(start_ns, span->start_ns)) /
            static_cast<double>(end_ns - start_ns);
        for (const attribute::GpuActivity& activity : window.activities) {
          const Cost& whole = gpu.kernels.costs[activity.site].cost;
          if (!(whole.cpu_seconds > 0)) continue;
          const double joules = part * whole.joules * activity.run_seconds / whole.cpu_seconds;
          const CallTable& calls = gpu.kernels.calls;
          span->program_joules += joules;
          span->joules_by_function[calls.function_of(calls.sites()[activity.site].stack)] += joules;
        }
      }
    }
  }
  return timeline;
}

}  // namespace joules::profile
