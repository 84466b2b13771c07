#include "attribute/gpu_shares.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "attribute/gpu_fit.hpp"

namespace joules::attribute {
namespace {

// The edges of so many windows together matter little, and nor does which part of them the sensor saw.
constexpr double least_divided_seconds = 0.45;
// No sum over kernels is closer than this to a real GPU's power.
constexpr double least_kernels_margin = 0.02;

bool has_energy(const GpuPool& pool) {
  return std::any_of(pool.windows.begin(), pool.windows.end(),
                     [](const GpuWindow& window) { return window.joules > 0; });
}

GpuShares count_launches(const GpuPool& pool, std::size_t site_count) {
  GpuShares shares{.by_site = std::vector<KernelShare>(site_count)};
  for (const GpuWindow& window : pool.windows) {
    shares.idle_seconds += std::max(0.0, window.seconds() - window.busy_seconds());
    for (const GpuActivity& activity : window.activities) {
      shares.by_site[activity.site].launches += activity.launches;
      shares.by_site[activity.site].run_seconds += activity.run_seconds;
    }
  }
  return shares;
}

// Windows with kernels are divided together with their neighbours, and never with one that has none.
Ledger divide_explained(const GpuFit& fit) {
  Attributor attributor({.fixed_weights = fit.weights()}, keep_none, {});
  Window joined;
  const auto divide_joined = [&] {
    const double seconds = joined.seconds();
    attributor.add(Block{{std::exchange(joined, {joined.end_ns, joined.end_ns})}, seconds});
  };
  for (std::size_t index = 0; index < fit.window_count(); ++index) {
    const Window window = fit.explained_window(index);
    if (joined.seconds() >= least_divided_seconds || joined.activities.empty() != window.activities.empty())
      divide_joined();
    joined.end_ns += window.end_ns - window.start_ns;
    joined.joules += window.joules;
    joined.running_seconds += window.running_seconds;
    joined.activities.insert(joined.activities.end(), window.activities.begin(), window.activities.end());
  }
  divide_joined();
  return attributor.ledger();
}

void divide_pool(const GpuPool& pool, const GpuFit& fit, GpuShares& shares) {
  const Ledger ledger = divide_explained(fit);
  for (std::size_t site = 0; site < ledger.by_site.size(); ++site)
    shares.by_site[site].joules = ledger.by_site[site].joules;
  shares.idle_joules = ledger.idle;

  const PowerWeights& weights = fit.weights();
  double measured_joules = 0;
  double gap_seconds = 0;
  for (std::size_t index = 0; index < fit.window_count(); ++index) {
    const Window window = fit.explained_window(index);
    measured_joules += pool.windows[index].joules;
    shares.unexplained_joules += fit.unexplained_joules(index);
    if (window.activities.empty()) continue;
    gap_seconds += std::max(0.0, window.seconds() - window.running_seconds);
    for (const Activity& activity : window.activities) {
      if (activity.path < weights.path_errors_watts.size())
        shares.by_site[activity.site].errors_joules.add(weights.path_errors_watts[activity.path],
                                                        activity.cpu_seconds);
    }
  }

  const double gaps_joules = fit.rest_margin_watts() * gap_seconds;
  const double fit_margin_joules = std::fmax(0, weights.program_margin_share * ledger.cpu_joules());
  shares.kernels_margin_joules =
      std::hypot(std::hypot(gaps_joules, fit_margin_joules), fit.unseen_margin_joules(),
                 least_kernels_margin * ledger.program) +
      fit.excess_joules();
  shares.idle_margin_joules = std::hypot(fit.rest_margin_watts() * shares.idle_seconds, fit_margin_joules);
  shares.unexplained_margin_joules =
      shares.unexplained_joules > 0
          ? std::hypot(fit.excess_joules(), fit.rest_margin_watts() * shares.idle_seconds)
          : 0;
  shares.unseen_joules = shares.joules() - measured_joules;
  shares.scale_to(measured_joules);
}

// Kernels on different GPUs are told apart by their sensors, where time shares would give them one power.
void add_errors_between_pools(std::vector<GpuShares>& pools) {
  std::vector<PowerErrors> offsets(pools.size());
  PowerErrors mean;
  double joules = 1e-12;
  for (const GpuShares& pool : pools) joules += pool.kernel_joules();
  for (std::size_t pool = 0; pool < pools.size(); ++pool) {
    for (std::size_t draw = 0; draw < PowerErrors::draw_count; ++draw)
      offsets[pool].unfitted[draw] =
          static_cast<float>(PowerErrors::sign_in_draw(pool, draw) * real_power_spread);
    mean.add(offsets[pool], pools[pool].kernel_joules() / joules);
  }
  for (std::size_t pool = 0; pool < pools.size(); ++pool) {
    offsets[pool].add(mean, -1);
    for (KernelShare& site : pools[pool].by_site) site.errors_joules.add(offsets[pool], site.joules);
  }
}

}  // namespace

double GpuShares::kernel_joules() const {
  double sum = 0;
  for (const KernelShare& site : by_site) sum += site.joules;
  return sum;
}

void GpuShares::add(const GpuShares& other, std::span<const std::uint32_t> sites) {
  for (std::size_t site = 0; site < other.by_site.size(); ++site) {
    const std::size_t here = sites.empty() ? site : sites[site];
    by_site.resize(std::max(by_site.size(), here + 1));
    const KernelShare& part = other.by_site[site];
    by_site[here].joules += part.joules;
    by_site[here].run_seconds += part.run_seconds;
    by_site[here].launches += part.launches;
    by_site[here].errors_joules.add(part.errors_joules, 1);
  }
  idle_joules += other.idle_joules;
  idle_seconds += other.idle_seconds;
  unexplained_joules += other.unexplained_joules;
  kernels_margin_joules += other.kernels_margin_joules;
  idle_margin_joules += other.idle_margin_joules;
  unexplained_margin_joules += other.unexplained_margin_joules;
  unseen_joules += other.unseen_joules;
}

void GpuShares::scale_to(double total_joules) {
  if (joules() <= 0) return;
  const double factor = total_joules / joules();
  const double change = std::abs(factor - 1);
  kernels_margin_joules += change * kernel_joules();
  idle_margin_joules += change * idle_joules;
  unexplained_margin_joules += change * unexplained_joules;
  for (KernelShare& site : by_site) site.joules *= factor;
  idle_joules *= factor;
  unexplained_joules *= factor;
}

GpuShares divide_gpus(std::span<const GpuPool> pools, const std::vector<std::uint32_t>& kernel_of_site,
                      Attribution attribution) {
  std::vector<GpuShares> metered;
  GpuShares unmetered{.by_site = std::vector<KernelShare>(kernel_of_site.size())};
  for (const GpuPool& pool : pools) {
    GpuShares shares = count_launches(pool, kernel_of_site.size());
    if (has_energy(pool)) {
      divide_pool(pool, GpuFit(pool, kernel_of_site, attribution), shares);
      metered.push_back(std::move(shares));
    } else {
      unmetered.add({.by_site = shares.by_site});
    }
  }
  add_errors_between_pools(metered);
  GpuShares sum{.by_site = std::vector<KernelShare>(kernel_of_site.size())};
  for (const GpuShares& shares : metered) sum.add(shares);
  // Time without energy would make the watts of metered kernels wrong.
  if (sum.kernel_joules() == 0) sum.add(unmetered);
  return sum;
}

}  // namespace joules::attribute
