#include "attribute/ledger.hpp"

namespace joules::attribute {

void Ledger::add(const Window& window, const WindowShares& shares) {
  for (std::size_t i = 0; i < window.activities.size(); ++i) {
    const Activity& activity = window.activities[i];
    const Cost cost{shares.activity_joules[i], activity.cpu_seconds,
                    activity.noise_seconds * activity.noise_seconds};
    if (activity.site >= by_site.size()) by_site.resize(activity.site + 1);
    if (activity.task >= by_task.size()) by_task.resize(activity.task + 1);
    by_site[activity.site] += cost;
    by_task[activity.task] += cost;
    program += cost.joules;
  }
  other += shares.other_joules;
  profiler += shares.profiler_joules;
  idle += shares.idle_joules;
  gpu += window.gpu_joules;
}

}  // namespace joules::attribute
