#include "profile/recording.hpp"

#include "text/strings.hpp"

namespace joules::profile {

std::vector<std::uint32_t> Recording::leaf_of_path() const {
  return profile ? profile->calls.leaf_of_fit_path() : std::vector<std::uint32_t>{0};
}

attribute::Method Recording::method(const domain::Context& context) const {
  return attribute::choose_method(context, run.baseline ? run.baseline->cpu_watts : NAN,
                                  profile ? profile->attribution : Attribution::fit);
}

void Recording::set_ledger(const attribute::Ledger& ledger) {
  run.set_ledger(ledger);
  run.program_margin_joules = weights.program_margin_share * run.ledger.cpu_joules();
  run.program_cpu_seconds = 0;
  for (const Cost& cost : ledger.by_site) run.program_cpu_seconds += cost.cpu_seconds;
  if (!profile) return;
  profile->total = {run.ledger.program, run.program_cpu_seconds};
  profile->neighbours_margin_joules = std::fmax(0, run.program_margin_joules - run.ledger.profiler);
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
  const std::string name(run.command.empty() ? "program" : text::base_name(run.command.front()));
  CallTable& calls = profile.calls;
  calls.add_site(
      {calls.add_frame(Trie::root, calls.add_function({.name = name, .is_application = true}), false)});
  return profile;
}

void fit(Recording& recording, const WindowFeed& feed, const std::vector<std::uint32_t>& leaf_of_path,
         bool with_errors) {
  const attribute::Method method = recording.method(recording.run.context());
  attribute::Attributor attributor(method, attribute::keep_none, [&] { return leaf_of_path; });
  if (!method.fixed_weights) feed(attributor);
  recording.weights = attributor.finish(with_errors).weights();
}

attribute::Ledger replay(const Recording& recording, const WindowFeed& feed, attribute::Visitor visit) {
  attribute::Attributor attributor({.fixed_weights = recording.weights}, attribute::keep_none, {},
                                   std::move(visit));
  feed(attributor);
  return attributor.finish().ledger();
}

}  // namespace joules::profile
