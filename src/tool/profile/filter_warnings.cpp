#include <algorithm>
#include <map>

#include "profile/view.hpp"
#include "text/cpp_name.hpp"
#include "text/strings.hpp"

namespace joules::profile {
namespace {

constexpr std::size_t suggestion_count = 5;

// The outermost namespace or class, or the name of a free function. Where dots set them apart, it is the
// class.
std::string first_component(std::string_view function_name) {
  const std::string name = text::without_anonymous_namespaces(text::owners_of(function_name).front());
  const std::size_t end = name.find_first_of(":<(+");
  if (const std::size_t dot = name.rfind('.'); dot != std::string::npos && end == std::string::npos)
    return name.substr(0, dot + 1);
  return name.substr(0, end != std::string::npos && name[end] == ':' ? end + 2 : end);
}

// Those that resemble the filter come first, then the application's, then those with the most time.
std::vector<std::string> suggest_prefixes(const Profile& profile, const std::string& filter) {
  std::map<std::string, std::tuple<bool, bool, double>> merits;
  for (const FunctionCost& row : View(profile, Scope::all).functions()) {
    const Function& function = profile.calls.functions()[row.function];
    const std::string prefix = first_component(function.name);
    if (prefix.empty() || prefix.starts_with('[') || prefix.starts_with('_') ||
        profile.calls.is_in_kernel(row.function))
      continue;
    auto& [resembles, is_application, cpu_seconds] = merits[prefix];
    resembles |= text::contains(text::to_lower(function.name), text::to_lower(filter));
    is_application |= function.is_application;
    cpu_seconds += row.self.cpu_seconds + 0.01 * row.total.cpu_seconds;
  }
  std::vector<std::string> prefixes;
  prefixes.reserve(merits.size());
  for (const auto& [prefix, merit] : merits) prefixes.push_back(prefix);
  std::stable_sort(prefixes.begin(), prefixes.end(),
                   [&](const std::string& a, const std::string& b) { return merits[a] > merits[b]; });
  prefixes.resize(std::min(prefixes.size(), suggestion_count));
  for (std::string& prefix : prefixes) prefix = text::quoted(prefix);
  return prefixes;
}

}  // namespace

domain::Warnings filter_warnings(const Profile& profile) {
  const std::vector<Function>& functions = profile.calls.functions();
  domain::Warnings warnings;
  const auto warn = [&](const std::string& finding, const std::string& filter) {
    const std::vector<std::string> prefixes = suggest_prefixes(profile, filter);
    warnings.push_back(
        {"empty_filter:" + filter,
         finding + (prefixes.empty() ? "" : "; --filter would match " + text::join(prefixes, ", "))});
  };
  for (const std::string& filter : profile.filters) {
    if (std::none_of(functions.begin(), functions.end(), [&](const Function& function) {
          return profile.calls.paths()[function.module] != text::kernel_name &&
                 matches_filter(function.name, filter);
        })) {
      warn("the filter " + text::quoted(filter) + " matches no sampled function", filter);
    }
  }
  const bool has_application = std::any_of(functions.begin(), functions.end(),
                                           [](const Function& function) { return function.is_application; });
  if (profile.filters.empty() && !has_application && profile.sampling.total > 0)
    warn(
        "no sample passed through the program's own code, so the table of the application's functions "
        "(`app`) is empty",
        "");
  return warnings;
}

}  // namespace joules::profile
