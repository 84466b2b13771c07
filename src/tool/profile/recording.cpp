#include "profile/recording.hpp"

namespace joules::profile {

std::vector<std::uint32_t> Recording::leaf_of_path() const {
  return profile ? profile->calls.leaf_of_fit_path() : std::vector<std::uint32_t>{0};
}

attribute::Method Recording::method(const domain::Context& context) const {
  return attribute::choose_method(context, run.baseline ? run.baseline->cpu_watts : NAN,
                                  profile ? profile->attribution : Attribution::fit);
}

void Recording::set_totals_of(Profile& parts) const {
  parts.total = {run.ledger.program, run.program_cpu_seconds};
  parts.neighbours_margin_joules =
      std::fmax(0, run.program_margin_joules - (narrowing ? 0 : run.ledger.profiler));
  parts.is_time_share = narrowing && narrowing->doubt.power != Power::resolved;
}

void Recording::set_ledger(const attribute::Ledger& ledger) {
  run.set_ledger(ledger);
  run.program_margin_joules =
      narrowing ? narrowing->doubt.margin_joules : weights.program_margin_share * run.ledger.cpu_joules();
  run.program_cpu_seconds = 0;
  for (const Cost& cost : ledger.by_site) run.program_cpu_seconds += cost.cpu_seconds;
  if (!tasks.is_empty()) run.processes = process_rows(*this, ledger.by_task);
  if (!profile) return;
  if (!tasks.is_empty()) profile->threads = thread_rows(*this, ledger.by_task);
  set_totals_of(*profile);
  profile->path_errors_watts = weights.path_errors_watts;
  profile->costs.resize(site_count());
  for (std::uint32_t site = 0; site < site_count(); ++site) {
    profile->costs[site] = {site, site < ledger.by_site.size() ? ledger.by_site[site] : Cost{}};
    if (std::isnan(run.ledger.program)) profile->costs[site].cost.joules = NAN;
  }
}

Profile whole_program(const Run& run) {
  const Cost total{run.ledger.program, run.program_cpu_seconds};
  Profile profile{.costs = {{0, total}}, .total = total};
  profile.calls.add_lone_site({.name = run.program_name(), .is_application = true});
  return profile;
}

void fit(Recording& recording, const WindowFeed& feed, const std::vector<std::uint32_t>& leaf_of_path,
         bool with_errors) {
  const attribute::Method method = recording.method(recording.run.context());
  attribute::Attributor attributor(
      method, attribute::keep_none, [&] { return leaf_of_path; }, {},
      recording.tasks.is_empty() ? attribute::Kinds() : [&] { return recording.tasks.kind_of_task(); });
  if (!method.fixed_weights) feed(attributor);
  recording.weights = attributor.finish(with_errors).weights();
}

attribute::Ledger replay(const Recording& recording, const WindowFeed& feed,
                         const attribute::Visitor& visit) {
  attribute::Ledger narrowed;
  const auto visit_shown = [&](const attribute::Window& window, const attribute::WindowShares& shares) {
    attribute::Window shown = window;
    attribute::WindowShares its_shares = shares;
    shown.activities.clear();
    its_shares.activity_joules.clear();
    for (std::size_t i = 0; i < window.activities.size(); ++i) {
      if (recording.shows(window.activities[i].task)) {
        shown.activities.push_back(window.activities[i]);
        its_shares.activity_joules.push_back(shares.activity_joules[i]);
      } else {
        its_shares.other_joules += shares.activity_joules[i];
      }
    }
    narrowed.add(shown, its_shares);
    if (visit) visit(shown, its_shares);
  };
  attribute::Attributor attributor({.fixed_weights = recording.weights}, attribute::keep_none, {},
                                   recording.narrowing ? visit_shown : visit);
  feed(attributor);
  attributor.finish();
  return recording.narrowing ? narrowed : attributor.ledger();
}

}  // namespace joules::profile
