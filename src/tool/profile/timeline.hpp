// A recording's windows, joined into few enough spans to draw.
#pragma once

#include <map>
#include <vector>

#include "profile/recording.hpp"

namespace joules::profile {

struct Span {
  std::int64_t start_ns = 0;
  std::int64_t end_ns = 0;
  /// In the order of Recording::domain_names. NaN where a reading failed.
  std::vector<double> domain_joules;
  double program_joules = 0;
  std::vector<SiteCost> costs;
  /// In place of `costs`, from a tool that keeps no stacks over time.
  std::map<std::uint32_t, double> joules_by_function;

  double seconds() const { return static_cast<double>(end_ns - start_ns) * 1e-9; }
};

struct Timeline {
  std::vector<Span> spans;
  /// Of a job: for each node, for each span. NaN where none of its ranks ran.
  std::vector<std::vector<double>> node_joules;

  void scale_program(double factor);
  /// For each span. A counter that stood still shares its next step with the spans that it missed.
  std::vector<double> domain_watts(std::size_t domain) const;
  std::vector<double> program_watts() const;
  std::vector<double> node_watts(std::size_t node) const;
};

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
