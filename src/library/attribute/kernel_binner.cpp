#include "attribute/kernel_binner.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <utility>

#include "domain/catalogue.hpp"

namespace joules::attribute {
namespace {

// Each of an activity's times, counted from the window's start.
struct Clocks {
  double run = 0;
  double shared = 0;
  double seen = 0;
  double edge = 0;

  void add(const Clocks& other, double factor) {
    run += factor * other.run;
    shared += factor * other.shared;
    seen += factor * other.seen;
    edge += factor * other.edge;
  }
};

// The first is for the time alone, and the second for that beside other kernels.
using ClocksByOverlap = std::array<Clocks, 2>;

struct SiteTimes {
  std::uint32_t launches = 0;
  double late_seconds = 0;
  ClocksByOverlap clocks;
};

// The parts of a window that each clock counts. The edges' error is drawn by moving both edges at random.
struct WindowParts {
  double seconds;
  double head_seconds;
  double tail_seconds;
  // A window is longer than a step if a reading came too late to tell where that ended.
  double step_seconds = seconds / std::max(1.0, std::round(seconds / domain::nvidia_gpu.step_seconds));

  double seen_until(double at) const {
    const double steps = std::floor(at / step_seconds);
    const double unseen_seconds = (steps + 1 - seen_share_of_a_step) * step_seconds;
    return steps * step_seconds + std::max(0.0, at - unseen_seconds) / seen_share_of_a_step;
  }
  double edge_until(double at) const {
    return std::min(at, head_seconds) - std::max(0.0, at - (seconds - tail_seconds));
  }
  Clocks between(double from, double to, int running) const {
    return {to - from, (to - from) / running, (seen_until(to) - seen_until(from)) / running,
            (edge_until(to) - edge_until(from)) / running};
  }
};

double seconds_of(std::int64_t ns) { return static_cast<double>(ns) * 1e-9; }

// The clocks run for all kernels at once, and a kernel gets what they gained from its start to its end.
class KernelSweep {
 public:
  explicit KernelSweep(const WindowParts& parts) : parts_(parts) {}

  /// Kernels must come in the order of their starts.
  void add(std::int64_t start_ns, std::int64_t end_ns, SiteTimes& site) {
    end_kernels_until(start_ns);
    pass_edge(start_ns, site, -1);
    running_.emplace(end_ns, &site);
  }
  void end_kernels_until(std::int64_t time_ns) {
    for (; !running_.empty() && running_.top().first <= time_ns; running_.pop())
      pass_edge(running_.top().first, *running_.top().second, 1);
  }

 private:
  using KernelEnd = std::pair<std::int64_t, SiteTimes*>;

  void pass_edge(std::int64_t time_ns, SiteTimes& site, double sign) {
    const auto running = static_cast<int>(running_.size());
    if (running > 0 && time_ns > now_ns_)
      clocks_[running > 1 ? 1 : 0].add(parts_.between(seconds_of(now_ns_), seconds_of(time_ns), running), 1);
    now_ns_ = time_ns;
    for (std::size_t i = 0; i < clocks_.size(); ++i) site.clocks[i].add(clocks_[i], sign);
  }

  WindowParts parts_;
  ClocksByOverlap clocks_;
  std::int64_t now_ns_ = 0;
  std::priority_queue<KernelEnd, std::vector<KernelEnd>, std::greater<>> running_;
};

GpuActivity to_activity(std::uint32_t site, bool is_overlapped, const Clocks& clocks) {
  const auto amount = [](double seconds) { return static_cast<float>(std::max(0.0, seconds)); };
  return {.site = site,
          .is_overlapped = is_overlapped,
          .run_seconds = amount(clocks.run),
          .shared_seconds = amount(clocks.shared),
          .seen_seconds = amount(clocks.seen),
          .edge_seconds = static_cast<float>(clocks.edge)};
}

}  // namespace

GpuWindow KernelBinner::close(const SensorStep& step) {
  GpuWindow window{step.start_ns, step.end_ns, step.joules};
  const std::int64_t most_shift_ns = std::min(2 * step.doubt_ns, step.end_ns - step.start_ns);
  const std::int64_t tail_ns = most_shift_ns * static_cast<std::int64_t>(random_() % 1000) / 1000;
  KernelSweep sweep({window.seconds(), seconds_of(std::exchange(head_ns_, tail_ns)), seconds_of(tail_ns)});
  std::map<std::uint32_t, SiteTimes> sites;
  while (!waiting_.empty() && waiting_.top().start_ns < step.end_ns) {
    const KernelRun run = waiting_.top();
    waiting_.pop();
    if (run.end_ns > step.end_ns) waiting_.push({step.end_ns, run.end_ns, run.site, false});
    SiteTimes& site = sites[run.site];
    site.launches += run.is_launch ? 1 : 0;
    const std::int64_t start_ns = std::clamp(step.start_ns, run.start_ns, run.end_ns);
    site.late_seconds += seconds_of(start_ns - run.start_ns);
    if (run.end_ns > start_ns)
      sweep.add(start_ns - step.start_ns, std::min(run.end_ns, step.end_ns) - step.start_ns, site);
  }
  sweep.end_kernels_until(INT64_MAX);

  for (const auto& [site, times] : sites) {
    // Less than a nanosecond is what rounding leaves of no time.
    const bool has_overlapped = times.clocks[1].run > 1e-10;
    GpuActivity alone = to_activity(site, false, times.clocks[0]);
    alone.launches = times.launches;
    alone.run_seconds += static_cast<float>(times.late_seconds);
    late_seconds_ += times.late_seconds;
    window.activities.push_back(alone);
    if (has_overlapped) window.activities.push_back(to_activity(site, true, times.clocks[1]));
  }
  return window;
}

}  // namespace joules::attribute
