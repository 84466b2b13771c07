#include "profile/gpu_profile.hpp"
#include "text/cpp_name.hpp"
#include "text/units.hpp"

namespace joules::profile {
namespace {

constexpr double least_warned_share = 0.1;
constexpr double least_unseen_energy_share = 0.05;

}  // namespace

domain::Warnings gpu_warnings(const GpuProfile& gpu) {
  const attribute::GpuShares& shares = gpu.shares.value();
  if (!(gpu.kernels.total.joules > 0)) return {};
  domain::Warnings warnings;
  std::vector<GpuRow> rows = gpu.rows();
  std::erase_if(rows, [](const GpuRow& row) { return row.power != Power::unresolved; });
  double unresolved_joules = 0;
  for (const GpuRow& row : rows) unresolved_joules += row.joules;
  if (const double share = unresolved_joules / gpu.kernels.total.joules;
      share > least_warned_share && gpu.kernels.attribution == Attribution::fit) {
    warnings.push_back({"unresolved_gpu_power",
                        text::percent(share) +
                            " of the kernels' energy is in time shares, of which the largest is " +
                            text::short_name(rows.front().name, 60) +
                            " (split by GPU time, not by power). The GPU's sensor updates every 100 ms, so "
                            "it cannot tell apart kernels that run only briefly, or always in one "
                            "proportion; measure each alone with joules::bench and its `sync` option"});
  }
  if (const double share = shares.unexplained_joules / gpu.joules(); share > least_warned_share) {
    warnings.push_back(
        {"unexplained_gpu_energy",
         text::percent(share) +
             " of the GPUs' energy is not explained by any kernel of this program: either another process "
             "uses the card, which `nvidia-smi` would list, or a kernel's power depends on its input"});
  }
  if (const double share = shares.unseen_joules / gpu.joules(); std::abs(share) > least_unseen_energy_share) {
    warnings.push_back(
        {"blind_gpu_sensor",
         "the GPUs' energy may be " + text::percent(std::abs(share)) + (share > 0 ? " more" : " less") +
             " than was counted, and every ± includes that: the kernels repeat in step with the GPU's "
             "sensor, which may watch only a quarter of the time; `joules selftest` shows whether it does"});
  }
  return warnings;
}

}  // namespace joules::profile
