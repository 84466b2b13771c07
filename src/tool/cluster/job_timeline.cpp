#include "cluster/job_timeline.hpp"

#include <algorithm>
#include <utility>

#include "domain/catalogue.hpp"
#include "os/system.hpp"

namespace joules::cluster {
namespace {

constexpr std::size_t max_job_timeline_values = 1'000'000;
constexpr std::int64_t least_job_span_ns = 20'000'000;

}  // namespace

JobTimelineBuilder::JobTimelineBuilder(const Result& merged, std::size_t span_count) : merged_(merged) {
  std::int64_t length_ns = 0;
  for (const RankRow& rank : merged.job->ranks) {
    if (!std::isnan(rank.seconds))
      length_ns = std::max(length_ns, os::to_ns(rank.start_seconds + rank.seconds) + 2);
  }
  const std::size_t values_per_span = merged.job->nodes.size() + merged.site_count();
  span_count = std::min({span_count, max_job_timeline_values / values_per_span,
                         static_cast<std::size_t>(length_ns / least_job_span_ns)});
  span_count = std::max<std::size_t>(span_count, 1);
  span_ns_ = length_ns / static_cast<std::int64_t>(span_count) + 1;
  for (std::int64_t start_ns = 0; timeline_.spans.size() < span_count; start_ns += span_ns_) {
    timeline_.spans.push_back({.start_ns = start_ns,
                               .end_ns = start_ns + span_ns_,
                               .domain_joules = std::vector<double>(merged.domain_names.size(), NAN),
                               .program_joules = std::isnan(merged.run.ledger.program) ? NAN : 0});
  }
  costs_.resize(span_count);
}

template <typename Add>
void JobTimelineBuilder::spread(std::int64_t start_ns, std::int64_t end_ns, Add add) {
  const auto last = static_cast<std::int64_t>(timeline_.spans.size()) - 1;
  profile::spread(start_ns, end_ns, span_ns_,
                  [&](std::int64_t span, double fraction) { add(std::min(span, last), fraction); });
}

void JobTimelineBuilder::begin_node(std::vector<std::uint32_t> sites) {
  sites_ = std::move(sites);
  stands_since_ns_.clear();
  timeline_.node_joules.emplace_back(timeline_.spans.size(), NAN);
}

// A counter that stood still shares its next step with the time that it missed.
void JobTimelineBuilder::add_energy(const std::string& domain, const TimedJoules& piece) {
  const std::vector<std::string>& names = merged_.domain_names;
  const std::size_t column = std::find(names.begin(), names.end(), domain) - names.begin();
  const std::int64_t start_ns =
      std::min(piece.start_ns, stands_since_ns_.try_emplace(domain, piece.start_ns).first->second);
  if (!(piece.joules > 0) || column == names.size()) return;
  stands_since_ns_.erase(domain);
  spread(start_ns, piece.end_ns, [&](std::size_t span, double fraction) {
    domain::add_known(timeline_.spans[span].domain_joules[column], fraction * piece.joules);
    domain::add_known(timeline_.node_joules.back()[span], fraction * piece.joules);
  });
}

void JobTimelineBuilder::add_work(const attribute::Window& window, const attribute::WindowShares& shares) {
  spread(window.start_ns, window.end_ns, [&](std::size_t span, double fraction) {
    for (std::size_t i = 0; i < window.activities.size(); ++i) {
      const profile::Cost cost{fraction * shares.activity_joules[i],
                               fraction * window.activities[i].cpu_seconds};
      timeline_.spans[span].program_joules += cost.joules;
      costs_[span][merged_.profile ? sites_[window.activities[i].site] : 0] += cost;
    }
  });
}

profile::Timeline JobTimelineBuilder::take() {
  for (std::size_t span = 0; span < costs_.size(); ++span) {
    std::vector<profile::SiteCost>& costs = timeline_.spans[span].costs;
    for (const auto& [site, cost] : std::exchange(costs_[span], {})) costs.push_back({site, cost});
    std::sort(costs.begin(), costs.end(),
              [](const profile::SiteCost& a, const profile::SiteCost& b) { return a.site < b.site; });
  }
  return std::exchange(timeline_, {});
}

}  // namespace joules::cluster
