#include "record/sink.hpp"

#include <algorithm>

namespace joules::record {

void Recent::add(const attribute::Window& window, const attribute::WindowShares& shares) {
  seconds += window.seconds();
  for (std::size_t i = 0; i < window.activities.size(); ++i)
    costs.push_back(
        {window.activities[i].site, {shares.activity_joules[i], window.activities[i].cpu_seconds}});
}

void Recent::mark_if_unread(const profile::Run& run) {
  const auto is_free = [](const profile::SiteCost& part) { return part.cost.joules == 0; };
  if (run.baseline || !std::all_of(costs.begin(), costs.end(), is_free)) return;
  for (profile::SiteCost& part : costs) part.cost.joules = NAN;
}

void rename_functions(profile::Recording& recording, const Sinks& sinks,
                      const std::map<std::uint32_t, profile::Function>& functions) {
  if (functions.empty()) return;
  for (Sink* sink : sinks) sink->attempt([&] { sink->rename(recording, functions); });
  recording.profile->calls.rename(functions);
}

}  // namespace joules::record
