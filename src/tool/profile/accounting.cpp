#include "profile/accounting.hpp"

#include <utility>

#include "meter/window_reader.hpp"

namespace joules::profile {

void SliceBlock::split(const attribute::PowerWeights& weights, const SliceVisitor& visit) const {
  const std::vector<attribute::WindowShares> shares = attribute::split(block, weights);
  for (std::size_t i = 0; i < slices.size(); ++i) visit(slices[i], shares[i]);
}

bool SliceGrouper::add(Slice slice) { return builder_.add(slices_.emplace_back(std::move(slice)).window); }

SliceBlock SliceGrouper::take() { return {std::exchange(slices_, {}), builder_.take()}; }

bool is_fitted(const Profile& profile) {
  return profile.attribution == Attribution::fit && !profile.run.context().estimate;
}

attribute::PowerWeights find_weights(const Profile& profile, const attribute::PowerFit& fit,
                                     std::span<const std::uint32_t> leaf_of_path, bool with_errors) {
  const double baseline_watts = profile.run.baseline ? profile.run.baseline->cpu_watts : NAN;
  const domain::Context context = profile.run.context();
  if (context.estimate)
    return meter::weights_of_estimate(*context.estimate, context.cpu.threads, baseline_watts);
  if (profile.attribution == Attribution::time) return attribute::PowerWeights::by_time(baseline_watts);
  return fit.solve(leaf_of_path, {baseline_watts, with_errors});
}

void Books::add(const attribute::Window& window, double gpu_joules, const attribute::WindowShares& shares) {
  ledger_.add(shares);
  ledger_.gpu += gpu_joules;
  for (std::size_t i = 0; i < shares.activity_joules.size(); ++i) {
    const attribute::Activity& activity = window.activities[i];
    if (activity.tag >= costs_.size()) costs_.resize(activity.tag + 1);
    costs_[activity.tag].cost += {shares.activity_joules[i], activity.cpu_seconds};
  }
}

void Books::close_into(Profile& profile) {
  profile.run.set_ledger(ledger_);
  profile.run.program_cpu_seconds = 0;
  profile.costs = std::move(costs_);
  profile.costs.resize(profile.calls.sites().size());
  for (std::uint32_t site = 0; site < profile.costs.size(); ++site) {
    profile.costs[site].site = site;
    profile.run.program_cpu_seconds += profile.costs[site].cost.cpu_seconds;
    if (std::isnan(profile.run.ledger.program)) profile.costs[site].cost.joules = NAN;
  }
}

}  // namespace joules::profile
