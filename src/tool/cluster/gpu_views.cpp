#include "cluster/gpu_views.hpp"

namespace joules::cluster {

Result gpus_alone(const Result& result) {
  Result view{{.run = result.run, .pid = result.pid, .start_unix_ns = result.start_unix_ns}, result.job};
  view.profile = result.gpu.value().kernels;
  view.run.ledger.program = result.gpu->joules();
  return view;
}

Result cpu_with_gpus(const Result& result) {
  Result view = result;
  profile::Profile& both = view.profile.value();
  profile::CallTable& calls = view.gpu.value().kernels.calls;
  // nvcc gives each kernel a host function of the same name.
  std::map<std::uint32_t, profile::Function> marked;
  for (std::uint32_t number = 0; number < calls.functions().size(); ++number) {
    profile::Function function = calls.functions()[number];
    function.name += std::string(" ") + profile::gpu_module;
    if (calls.paths()[function.module] == profile::gpu_module) marked[number] = function;
  }
  calls.rename(marked);
  const std::vector<std::uint32_t> sites = both.calls.add_all(calls);
  while (both.costs.size() < both.calls.sites().size())
    both.costs.push_back({static_cast<std::uint32_t>(both.costs.size())});
  for (const auto& [site, cost] : view.gpu->kernels.costs)
    both.costs[sites[site]].cost.joules += std::fmax(0, cost.joules);
  view.gpu.reset();
  return view;
}

}  // namespace joules::cluster
