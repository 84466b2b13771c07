#include "compare/profile_change.hpp"

#include "compare/cautions.hpp"
#include "compare/unequal_work.hpp"

namespace joules::compare {

ProfileChange compare_profiles(const cluster::Result& before, const cluster::Result& after) {
  domain::Warnings warnings = find_unlike_conditions({{.runs = {before.run}}, {.runs = {after.run}}});
  const auto warn_if = [&](bool differs, const std::string& what, const char* detail = "") {
    if (differs)
      warnings.push_back({"unlike_conditions:" + what, "the profiles' " + what + " differ" + detail +
                                                           ", and that alone may explain a difference"});
  };
  warn_if(before.profile->attribution != after.profile->attribution, "attributions", " (fit; time)");
  warn_if(before.profile->sampling.sampler != after.profile->sampling.sampler, "samplers");
  warn_if(before.profile->filters != after.profile->filters, "filters",
          " (give both the same with --filter)");
  const bool per_work = before.run.work > 0 && after.run.work > 0;
  const double scale = per_work ? after.run.work / before.run.work : 1;
  profile::Difference all = find_difference(*before.profile, *after.profile, profile::Scope::all, scale);
  domain::append(warnings, work_warnings(before.run, after.run, all));
  warn_if(before.run.exit_status != after.run.exit_status, "exit statuses");
  for (const domain::Warning& warning : before.run.warnings)
    warnings.push_back(
        {warning.code, (domain::contains(after.run.warnings, warning) ? "" : "before: ") + warning.text});
  for (const domain::Warning& warning : after.run.warnings) {
    if (!domain::contains(warnings, warning)) warnings.push_back({warning.code, "after: " + warning.text});
  }
  std::optional<profile::Difference> gpu;
  if (before.has_kernel_energy() && after.has_kernel_energy()) {
    gpu = find_difference(before.gpu->kernels, after.gpu->kernels, profile::Scope::all, scale);
  } else if (before.has_kernel_energy() || after.has_kernel_energy()) {
    warnings.push_back({"unlike_conditions:gpu kernels",
                        "only one profile has GPU kernels, so the GPUs' energy is not compared; record both "
                        "with --gpu-kernels"});
  }
  return {before,
          after,
          std::move(all),
          find_difference(*before.profile, *after.profile, profile::Scope::app, scale),
          std::move(warnings),
          per_work,
          scale,
          std::move(gpu)};
}

}  // namespace joules::compare
