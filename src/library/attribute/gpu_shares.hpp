// How a GPU's energy divides among its kernels, idleness and the rest.
// docs/reference/method.md gives the reasoning.
#pragma once

#include <span>

#include "attribute/attributor.hpp"
#include "attribute/gpu_window.hpp"

namespace joules::attribute {

struct KernelShare {
  double joules = 0;
  double run_seconds = 0;
  std::uint64_t launches = 0;
  PowerErrors errors_joules;
};

struct GpuShares {
  std::vector<KernelShare> by_site;
  /// The power at rest, for the time in which none of the kernels ran.
  double idle_joules = 0;
  double idle_seconds = 0;
  /// What the GPU drew beyond that and the kernels' power.
  double unexplained_joules = 0;
  /// The 95 % margins of all kernels' sum, and of the two above.
  double kernels_margin_joules = 0;
  double idle_margin_joules = 0;
  double unexplained_margin_joules = 0;
  /// What the sensor seems to have missed, or if negative added, because it sees a part of each step.
  double unseen_joules = 0;

  double kernel_joules() const;
  double joules() const { return kernel_joules() + idle_joules + unexplained_joules; }
  /// Adds another GPU's. `sites` has the number here of each of its sites, or is empty if they are the same.
  void add(const GpuShares& other, std::span<const std::uint32_t> sites = {});
  /// Makes them add up to this, and widens the margins by the change.
  void scale_to(double total_joules);
};

/// `kernel_of_site` groups the sites that are expected to be alike, and covers every site in the pools.
GpuShares divide_gpus(std::span<const GpuPool> pools, const std::vector<std::uint32_t>& kernel_of_site,
                      Attribution attribution);

}  // namespace joules::attribute
