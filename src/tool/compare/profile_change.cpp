#include "compare/profile_change.hpp"

#include <algorithm>

#include "compare/cautions.hpp"

namespace joules::compare {

ProfileChange compare_profiles(const profile::Profile& before, const profile::Profile& after) {
  std::vector<std::string> warnings = find_unlike_conditions({{.runs = {before.run}}, {.runs = {after.run}}});
  const auto warn_if = [&](bool differs, const char* what) {
    if (differs)
      warnings.push_back(std::string("the profiles' ") + what + ", and that alone may explain a difference");
  };
  warn_if(before.attribution != after.attribution, "attributions differ (fit; time)");
  warn_if(before.sampling.sampler != after.sampling.sampler, "samplers differ");
  warn_if(before.filters != after.filters, "filters differ (give both the same with --filter)");
  warn_if(std::abs(before.run.work - after.run.work) > 0, "amounts of work differ");
  warn_if(before.run.exit_status != after.run.exit_status, "exit statuses differ");
  for (const std::string& warning : before.run.warnings) {
    const bool is_shared = std::count(after.run.warnings.begin(), after.run.warnings.end(), warning) > 0;
    warnings.push_back((is_shared ? "" : "before: ") + warning);
  }
  for (const std::string& warning : after.run.warnings) {
    if (std::count(warnings.begin(), warnings.end(), warning) == 0) warnings.push_back("after: " + warning);
  }
  return {before, after, find_difference(before, after, profile::Scope::all),
          find_difference(before, after, profile::Scope::app), std::move(warnings)};
}

}  // namespace joules::compare
