#include "profile/doubt.hpp"

#include <algorithm>
#include <cmath>

#include "os/system.hpp"
#include "profile/view.hpp"
#include "text/cpp_name.hpp"
#include "text/units.hpp"

namespace joules::profile {
namespace {

// A few threads' edges, or a small share of the time, are within the error of counting samples.
constexpr double least_unseen_periods = 20;
constexpr double least_unseen_share = 0.05;
constexpr double least_unresolved_share = 0.1;

// As if the samples fell at random, which errs on the wide side.
double counting_variance(const Profile& profile, const Cost& cost) {
  if (cost.cpu_seconds <= 0 || profile.sampling.period_ns <= 0) return 0;
  const double samples = cost.cpu_seconds / os::to_seconds(profile.sampling.period_ns);
  return cost.joules * cost.joules / samples *
         std::max(0.0, 1 - cost.cpu_seconds / profile.total.cpu_seconds);
}

}  // namespace

void add_errors(const Profile& profile, const SiteCost& part, attribute::PowerErrors& errors_joules) {
  const std::uint32_t path = profile.calls.fit_path_of(part.site);
  if (path < profile.path_errors_watts.size())
    errors_joules.add(profile.path_errors_watts[path], part.cost.cpu_seconds);
}

Doubt doubt_of(const Profile& profile, const Cost& cost, const attribute::PowerErrors& errors_joules) {
  const bool is_fitted = profile.attribution == Attribution::fit;
  Doubt doubt{.power = is_fitted ? Power::unjudged : Power::unresolved};
  if (std::isnan(cost.joules + cost.cpu_seconds)) return {NAN, Power::unresolved};
  double power_variance = errors_joules.fitted_variance();
  if (profile.sampling.has_noise_draws && profile.total.cpu_seconds > 0) {
    const attribute::PowerDoubt judged = attribute::judge_power(
        errors_joules, cost.cpu_seconds / profile.total.cpu_seconds, profile.total.joules);
    power_variance = judged.deviation_joules * judged.deviation_joules;
    doubt.power = is_fitted && judged.is_resolved ? Power::resolved : Power::unresolved;
  }
  doubt.margin_joules =
      attribute::deviations_in_margin * std::sqrt(power_variance + counting_variance(profile, cost));
  if (cost.cpu_seconds > 0)
    doubt.margin_joules += unseen_share(profile.sampling, profile.total.cpu_seconds) * profile.total.joules;
  return doubt;
}

double unseen_share(const Sampling& sampling, double cpu_seconds) {
  const double seconds = sampling.thread_edge_seconds;
  const bool matters = seconds > least_unseen_periods * os::to_seconds(sampling.period_ns) &&
                       seconds > least_unseen_share * cpu_seconds;
  return matters ? std::min(1.0, seconds / cpu_seconds) : 0;
}

domain::Warnings doubt_warnings(const Profile& profile) {
  if (profile.attribution != Attribution::fit) return {};
  std::vector<FunctionCost> rows = View(profile, Scope::app).functions();
  if (rows.empty()) rows = View(profile, Scope::all).functions();
  std::erase_if(rows, [](const FunctionCost& row) { return row.power != Power::unresolved; });
  double joules = 0;
  for (const FunctionCost& row : rows) joules += row.self.joules;
  if (!(joules > least_unresolved_share * profile.total.joules)) return {};
  return {{"unresolved_power",
           text::percent(joules / profile.total.joules) + " of the energy is in time shares, most in " +
               text::short_name(profile.calls.label_of(rows.front().function), 60) +
               ": this run could not tell those functions' power from the others'; vary the input so that "
               "their mix changes, run for longer, or measure each with joules::bench"}};
}

}  // namespace joules::profile
