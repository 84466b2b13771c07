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
constexpr std::uint64_t least_short_threads = 20;
constexpr double least_unseen_share = 0.05;
constexpr double least_unresolved_share = 0.1;
constexpr std::uint64_t most_samples_of_a_short_thread = 4;
constexpr double least_believed_difference = 0.1;
// The draws do not show a sample that comes late, or the time that taking it costs.
constexpr double least_counting_error = 0.015;
constexpr double least_samples_for_draws = 200;
constexpr double most_resolved_margin = 0.5;

// Short threads that are all alike can keep step with the samples. Their functions then seem to take long
// turns and yet to draw the same power, so such a finding is not believed.
bool may_be_aliased(const Profile& profile, const Cost& cost) {
  const Sampling& sampling = profile.sampling;
  const bool threads_are_short = sampling.threads > least_short_threads &&
                                 most_samples_of_a_short_thread * sampling.threads > sampling.total;
  const double relative_power =
      cost.joules / cost.cpu_seconds / (profile.total.joules / profile.total.cpu_seconds);
  return threads_are_short && std::abs(relative_power - 1) < least_believed_difference;
}

// Samples that fall at random are the worst case. Long calls are counted better, which the noise draws show.
double counting_variance(const Profile& profile, const Cost& cost) {
  if (cost.cpu_seconds <= 0 || profile.sampling.period_ns <= 0) return 0;
  const double samples = profile.sampling.least_samples(cost.cpu_seconds);
  const double at_random = std::max(0.0, 1 - cost.cpu_seconds / profile.total.cpu_seconds) / samples;
  const double as_drawn =
      cost.noise_squares / std::pow(cost.cpu_seconds, 2) + std::pow(least_counting_error, 2);
  const bool has_draws = profile.sampling.has_noise_draws && samples >= least_samples_for_draws;
  return cost.joules * cost.joules * (has_draws ? std::min(at_random, as_drawn) : at_random);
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
    const double time_share = cost.cpu_seconds / profile.total.cpu_seconds;
    const attribute::PowerDoubt judged = attribute::judge_power(
        may_be_aliased(profile, cost) ? attribute::PowerErrors{} : errors_joules, time_share,
        std::max(profile.total.joules, profile.usual_watts * profile.total.cpu_seconds));
    // What is wrongly taken from other processes, or left to them, is spread over the program's time.
    power_variance =
        std::pow(judged.deviation_joules, 2) +
        std::pow(time_share * profile.neighbours_margin_joules / attribute::deviations_in_margin, 2);
    doubt.power =
        is_fitted && judged.is_resolved && !profile.is_time_share ? Power::resolved : Power::unresolved;
  }
  doubt.margin_joules =
      attribute::deviations_in_margin * std::sqrt(power_variance + counting_variance(profile, cost));
  // A kernel that ran alone, but for less than a step of the sensor, has a power that nothing showed.
  if (profile.sampling.is_timed && doubt.margin_joules > most_resolved_margin * cost.joules)
    doubt.power = Power::unresolved;
  // The time that was not seen may have been all this part's, and hungry.
  const double unseen =
      (1 + attribute::real_power_spread) * unseen_share(profile.sampling, profile.total.cpu_seconds);
  if (cost.cpu_seconds > 0) doubt.margin_joules += std::min(1.0, unseen) * profile.total.joules;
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
           text::percent(joules / profile.total.joules) +
               " of the energy is in time shares, of which the largest is " +
               text::short_name(profile.calls.label_of(rows.front().function), 60) +
               ". This run could not tell those functions' power from the others', so their energy follows "
               "their CPU time. To resolve it, vary the input so that their mix changes, run for longer, or "
               "measure each alone, as joules::bench does in C++"}};
}

}  // namespace joules::profile
