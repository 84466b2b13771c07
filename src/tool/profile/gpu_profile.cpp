#include "profile/gpu_profile.hpp"

#include <algorithm>

#include "domain/catalogue.hpp"
#include "profile/view.hpp"

namespace joules::profile {
namespace {

// By size_of(): about 14 MB, and two hours of one GPU with five kernels in each step.
constexpr std::size_t max_gpu_size = 500'000;
constexpr std::int64_t first_joined_ns = 150'000'000;
// Less than this is what the ends of a run leave, where the meter and the windows count different steps.
constexpr double least_untraced_share = 0.005;
// A kernel that fills a GPU draws three times its power at rest on an A100, and seven times on an RTX 4090.
constexpr double usual_times_rest = 4;

void set_errors(const attribute::GpuShares& shares, Profile& kernels) {
  std::vector<double> path_seconds(kernels.calls.leaf_of_fit_path().size());
  for (std::uint32_t site = 0; site < shares.by_site.size(); ++site)
    path_seconds[kernels.calls.fit_path_of(site)] += shares.by_site[site].run_seconds;
  kernels.path_errors_watts.assign(path_seconds.size(), {});
  for (std::uint32_t site = 0; site < shares.by_site.size(); ++site) {
    const std::uint32_t path = kernels.calls.fit_path_of(site);
    if (path_seconds[path] > 0)
      kernels.path_errors_watts[path].add(shares.by_site[site].errors_joules, 1 / path_seconds[path]);
  }
  kernels.neighbours_margin_joules = shares.kernels_margin_joules;
  if (shares.idle_seconds > 0)
    kernels.usual_watts = usual_times_rest * shares.idle_joules / shares.idle_seconds;
}

}  // namespace

void GpuProfile::bound_windows() {
  const auto can_join = [](const attribute::GpuPool& pool) { return pool.windows.size() > 1; };
  if (size_of(pools) <= max_gpu_size) return;
  while (size_of(pools) > 3 * max_gpu_size / 4 && std::any_of(pools.begin(), pools.end(), can_join)) {
    least_window_ns = std::max(first_joined_ns, 2 * least_window_ns);
    for (attribute::GpuPool& pool : pools) lengthen_windows(pool, least_window_ns);
  }
}

attribute::GpuShares GpuProfile::divide(std::span<const attribute::GpuPool> some_pools) const {
  std::vector<std::uint32_t> kernel_of_site;
  for (const Site& site : kernels.calls.sites())
    kernel_of_site.push_back(kernels.calls.function_of(site.stack));
  return attribute::divide_gpus(some_pools, kernel_of_site, kernels.attribution);
}

void GpuProfile::set_costs(const Run& run) {
  if (!shares) shares = divide(pools);
  // A GH200's GPU is not in the total, since its module is. Its kernels then add up to its own energy.
  const double total_joules = run.ledger.gpu > 0 ? run.ledger.gpu : shares->joules();
  if (shares->joules() > (1 - least_untraced_share) * total_joules) shares->scale_to(total_joules);
  const double untraced_joules = total_joules - shares->joules();

  const std::vector<std::pair<std::uint32_t, double>> other_rows = {
      {kernels.calls.add_lone_site({.name = gpu_idle_name}), shares->idle_joules},
      {kernels.calls.add_lone_site({.name = gpu_unexplained_name}), shares->unexplained_joules},
      {kernels.calls.add_lone_site({.name = gpu_untraced_name}),
       untraced_joules > least_untraced_share / 2 * total_joules ? untraced_joules : 0}};
  shares->by_site.resize(kernels.calls.sites().size());
  const bool has_energy = shares->kernel_joules() > 0;
  kernels.costs.clear();
  kernels.total = {};
  for (const attribute::KernelShare& share : shares->by_site) {
    const Cost cost{has_energy || share.run_seconds == 0 ? share.joules : NAN, share.run_seconds};
    kernels.costs.push_back({static_cast<std::uint32_t>(kernels.costs.size()), cost});
    kernels.total += cost;
  }
  for (const auto& [site, joules] : other_rows) {
    if (joules > 0) kernels.costs[site].cost = {joules, NAN};
  }
  set_errors(*shares, kernels);
}

double GpuProfile::joules() const {
  double sum = NAN;
  for (const SiteCost& part : kernels.costs) {
    if (part.cost.joules > 0) domain::add_known(sum, part.cost.joules);
  }
  return sum;
}

std::vector<GpuRow> GpuProfile::rows() const {
  View view(kernels, Scope::all);
  std::vector<std::uint64_t> launches(kernels.calls.functions().size());
  for (std::uint32_t site = 0; site < shares->by_site.size(); ++site)
    launches[view.function_of_site(site).value_or(0)] += shares->by_site[site].launches;
  std::vector<GpuRow> rows;
  for (const FunctionCost& function : view.functions()) {
    if (function.self.cpu_seconds == 0) continue;
    GpuRow& row = rows.emplace_back(GpuRow{function, kernels.calls.label_of(function.function),
                                           launches[function.function], function.self.cpu_seconds,
                                           function.self.joules, !std::isnan(function.self.cpu_seconds)});
    if (row.is_kernel) continue;
    const bool is_idle = row.name == gpu_idle_name;
    row.power = Power::unjudged;
    row.seconds = is_idle ? shares->idle_seconds : NAN;
    row.margin_joules = is_idle                            ? shares->idle_margin_joules
                        : row.name == gpu_unexplained_name ? shares->unexplained_margin_joules
                                                           : 0;
  }
  return rows;
}

}  // namespace joules::profile
