// A recording's windows, joined into few enough spans to draw.
#pragma once

#include <algorithm>
#include <map>
#include <vector>

#include "profile/recording.hpp"

namespace joules::profile {

struct Span {
  std::int64_t start_ns = 0;
  std::int64_t end_ns = 0;
  /// The energy of each of Recording::domain_names; NaN where a reading failed.
  std::vector<double> domain_joules;
  double program_joules = 0;
  std::vector<SiteCost> costs;
  /// In place of `costs`, from a tool that keeps no stacks over time.
  std::map<std::uint32_t, double> joules_by_function;

  double seconds() const { return static_cast<double>(end_ns - start_ns) * 1e-9; }
};

struct Timeline {
  std::vector<Span> spans;
  /// In a job, each node's energy in each span; NaN where none of its ranks ran.
  std::vector<std::vector<double>> node_joules;

  /// The power in each span. A counter that stood still shares its next step with the spans that it missed.
  std::vector<double> domain_watts(std::size_t domain) const;
  std::vector<double> program_watts() const;
  std::vector<double> node_watts(std::size_t node) const;
};

/// Calls `add` with the number of each grid step that the time overlaps, and the fraction that lies in it.
template <typename Add>
void spread(std::int64_t start_ns, std::int64_t end_ns, std::int64_t step_ns, Add add) {
  end_ns = std::max(end_ns, start_ns + 1);
  for (std::int64_t step = start_ns / step_ns; step * step_ns < end_ns; ++step) {
    const std::int64_t ns = std::min(end_ns, (step + 1) * step_ns) - std::max(start_ns, step * step_ns);
    add(step, static_cast<double>(ns) / static_cast<double>(end_ns - start_ns));
  }
}

/// Makes at most about `span_count` spans, and fewer where their costs would be too many to keep.
class TimelineBuilder {
 public:
  /// The recording needs its run and its sites, but not yet its costs.
  TimelineBuilder(const Recording& recording, std::size_t span_count);
  void add(const attribute::Window& window, const attribute::WindowShares& shares);
  Timeline take();

 private:
  void close_span();
  void halve();

  std::int64_t least_span_ns_;
  bool has_energy_;
  std::size_t max_cost_count_;
  std::size_t cost_count_ = 0;
  bool is_span_open_ = false;
  Timeline timeline_;
};

}  // namespace joules::profile
