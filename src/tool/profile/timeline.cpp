#include "profile/timeline.hpp"

#include <utility>

namespace joules::profile {
namespace {

constexpr std::size_t spare_cost_count = 400'000;

void merge_equal_sites(std::vector<SiteCost>& costs) {
  std::sort(costs.begin(), costs.end(), [](const SiteCost& a, const SiteCost& b) { return a.site < b.site; });
  std::vector<SiteCost> merged;
  for (const SiteCost& part : costs) {
    if (merged.empty() || merged.back().site != part.site) merged.push_back({part.site});
    merged.back().cost += part.cost;
  }
  costs = std::move(merged);
}

void extend(Span& span, std::int64_t end_ns, const std::vector<double>& domain_joules) {
  span.end_ns = end_ns;
  span.domain_joules.resize(domain_joules.size());
  for (std::size_t i = 0; i < domain_joules.size(); ++i) span.domain_joules[i] += domain_joules[i];
}

void join(Span& span, const Span& next) {
  extend(span, next.end_ns, next.domain_joules);
  span.program_joules += next.program_joules;
  span.costs.insert(span.costs.end(), next.costs.begin(), next.costs.end());
  merge_equal_sites(span.costs);
}

}  // namespace

std::vector<double> Timeline::domain_watts(std::size_t domain) const {
  std::vector<double> watts;
  double seconds = 0;
  for (std::size_t i = 0; i < spans.size(); ++i) {
    seconds += spans[i].seconds();
    const double joules = spans[i].domain_joules[domain];
    if (joules != 0) watts.resize(i + 1, joules / std::exchange(seconds, 0));
  }
  watts.resize(spans.size(), NAN);
  return watts;
}

std::vector<double> Timeline::program_watts() const {
  std::vector<double> watts;
  watts.reserve(spans.size());
  for (const Span& span : spans) watts.push_back(span.program_joules / span.seconds());
  return watts;
}

std::vector<double> Timeline::node_watts(std::size_t node) const {
  std::vector<double> watts = node_joules[node];
  for (std::size_t i = 0; i < spans.size(); ++i) watts[i] /= spans[i].seconds();
  return watts;
}

TimelineBuilder::TimelineBuilder(const Recording& recording, std::size_t span_count)
    : least_span_ns_(std::llround(std::fmin(std::fmax(recording.run.measurement.seconds(), 1e-3), 1e9) * 1e9 /
                                  static_cast<double>(span_count))),
      has_energy_(recording.run.program_quality() != Quality::unavailable),
      max_cost_count_(recording.site_count() + spare_cost_count) {}

void TimelineBuilder::add(const attribute::Window& window, const attribute::WindowShares& shares) {
  if (!std::exchange(is_span_open_, true))
    timeline_.spans.push_back({.start_ns = window.start_ns, .program_joules = has_energy_ ? 0 : NAN});
  Span& span = timeline_.spans.back();
  extend(span, window.end_ns, window.domain_joules);
  for (std::size_t i = 0; i < shares.activity_joules.size(); ++i) {
    const attribute::Activity& activity = window.activities[i];
    span.program_joules += shares.activity_joules[i];
    span.costs.push_back({activity.site, {shares.activity_joules[i], activity.cpu_seconds}});
  }
  if (span.end_ns - span.start_ns >= least_span_ns_) close_span();
}

void TimelineBuilder::close_span() {
  is_span_open_ = false;
  merge_equal_sites(timeline_.spans.back().costs);
  cost_count_ += timeline_.spans.back().costs.size();
  while (cost_count_ > max_cost_count_) halve();
}

void TimelineBuilder::halve() {
  std::vector<Span> spans = std::exchange(timeline_.spans, {});
  least_span_ns_ *= 2;
  cost_count_ = 0;
  for (std::size_t i = 0; i < spans.size(); i += 2) {
    if (i + 1 < spans.size()) join(spans[i], spans[i + 1]);
    cost_count_ += spans[i].costs.size();
    timeline_.spans.push_back(std::move(spans[i]));
  }
}

Timeline TimelineBuilder::take() {
  if (is_span_open_) close_span();
  // The scrap at the end may be shorter than a step of the counter, and its power would be a spike.
  std::vector<Span>& spans = timeline_.spans;
  if (spans.size() > 1 && 2 * spans.back().seconds() < spans[spans.size() - 2].seconds()) {
    join(spans[spans.size() - 2], spans.back());
    spans.pop_back();
  }
  return std::exchange(timeline_, {});
}

}  // namespace joules::profile
