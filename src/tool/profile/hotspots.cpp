#include "profile/hotspots.hpp"

#include <algorithm>
#include <map>

namespace joules::profile {
namespace {

constexpr std::size_t most_hotspots = 5;
constexpr double least_hotspot_share = 0.02;
constexpr double nearly_all = 0.9;
constexpr double least_rest_share = 0.05;
// The verdict turns at the middle ratio, and is given only if the interval rules out the far end.
constexpr double hungry_ratio = 1.2;
constexpr double surely_hungry_ratio = 1.5;

using JoulesByFunction = std::map<std::uint32_t, double>;

// A call tree, in which a helper is a function that no one caller has to itself.
class SharedHelpers {
 public:
  SharedHelpers(CallTree tree, std::size_t function_count)
      : tree_(std::move(tree)), is_helper_(function_count) {
    const Trie& nodes = tree_.nodes;
    std::vector<double> joules(nodes.size());
    std::vector<JoulesByFunction> by_caller(function_count);
    for (std::uint32_t node = nodes.size(); node-- > 1;) {
      const std::uint32_t caller = nodes.parent(node);
      joules[caller] += joules[node] += tree_.self[node].joules;
      if (caller != Trie::root && nodes.key(caller) != nodes.key(node))
        by_caller[nodes.key(node)][nodes.key(caller)] += joules[node];
    }
    for (std::size_t function = 0; function < function_count; ++function) {
      double sum = 0;
      double most = 0;
      for (const auto& [caller, part] : by_caller[function]) {
        sum += part;
        most = std::max(most, part);
      }
      is_helper_[function] = most < nearly_all * sum;
    }
  }

  /// For each function, the energy that was spent in itself and in each helper that it works through.
  std::vector<JoulesByFunction> work_by_function() const {
    const Trie& nodes = tree_.nodes;
    std::vector<JoulesByFunction> work(is_helper_.size());
    for (std::uint32_t node = 1; node < nodes.size(); ++node) {
      const std::uint32_t leaf = nodes.key(node);
      work[leaf][leaf] += tree_.self[node].joules;
      std::uint32_t owner = node;
      while (owner != Trie::root && is_helper_[nodes.key(owner)]) owner = nodes.parent(owner);
      if (owner != node && owner != Trie::root) work[nodes.key(owner)][leaf] += tree_.self[node].joules;
    }
    return work;
  }

 private:
  CallTree tree_;
  std::vector<bool> is_helper_;
};

Appetite appetite_of(const Hotspot& hotspot) {
  const Doubt& doubt = hotspot.doubt;
  if (doubt.power == Power::unresolved) return Appetite::time_share;
  if (doubt.power == Power::unjudged) return Appetite::unclear;
  const double ratio = hotspot.total.joules / hotspot.total.cpu_seconds / hotspot.rest_watts;
  const double margin = ratio * doubt.margin_joules / hotspot.total.joules;
  if (ratio > hungry_ratio) return ratio - margin > 1 ? Appetite::hungry : Appetite::unclear;
  return ratio + margin < surely_hungry_ratio ? Appetite::slow : Appetite::unclear;
}

// The functions that do much of the work themselves or in helpers, with those joules, the largest first.
std::vector<std::pair<double, FunctionCost>> candidates(const std::vector<FunctionCost>& rows,
                                                        const std::vector<JoulesByFunction>& work,
                                                        double program_joules) {
  std::vector<std::pair<double, FunctionCost>> ranked;
  for (const FunctionCost& row : rows) {
    double joules = 0;
    for (const auto& [function, part] : work[row.function]) joules += part;
    if (joules > (1 - nearly_all) * row.total.joules) ranked.emplace_back(joules, row);
  }
  if (ranked.empty()) return ranked;
  std::stable_sort(ranked.begin(), ranked.end(),
                   [](const auto& a, const auto& b) { return a.first > b.first; });
  // A flat profile, such as a compiler's, has largest functions too.
  const double least_joules = std::min(least_hotspot_share * program_joules, ranked.front().first / 2);
  std::erase_if(ranked, [&](const auto& entry) { return entry.first < least_joules; });
  return ranked;
}

std::vector<Hotspot> hotspots_in(const Profile& profile, View& view) {
  const std::vector<JoulesByFunction> work =
      SharedHelpers(view.tree(profile.costs), profile.calls.functions().size()).work_by_function();
  const std::vector<Doubt> doubts = view.total_doubts();
  std::vector<Hotspot> hotspots;
  JoulesByFunction shown_under_callers;
  for (const auto& [joules, row] : candidates(view.functions(), work, profile.total.joules)) {
    if (hotspots.size() == most_hotspots) break;
    Hotspot& hotspot = hotspots.emplace_back(Hotspot{row.function, row.total, joules, doubts[row.function]});
    const double rest_seconds = profile.total.cpu_seconds - row.total.cpu_seconds;
    if (rest_seconds > least_rest_share * profile.total.cpu_seconds)
      hotspot.rest_watts = (profile.total.joules - row.total.joules) / rest_seconds;
    hotspot.appetite = appetite_of(hotspot);
    for (const auto& [function, part] : work[row.function]) {
      if (function == row.function || part < row.total.joules / 2) continue;
      hotspot.helper = function;
      shown_under_callers[function] += part;
    }
  }
  std::erase_if(hotspots, [&](const Hotspot& hotspot) {
    return shown_under_callers[hotspot.function] > nearly_all * hotspot.total.joules;
  });
  return hotspots;
}

}  // namespace

Hotspots find_hotspots(const Profile& profile) {
  if (profile.sampling.period_ns > 0 && profile.sampling.total == 0) return {Scope::all};
  View app(profile, Scope::app);
  std::vector<Hotspot> rows = hotspots_in(profile, app);
  // Unless the user chose it, `app` may be no more than the scripts that start an interpreter.
  const bool is_marginal =
      rows.empty() || (profile.filters.empty() && app.outside_joules() > profile.total.joules / 2 &&
                       rows.front().direct_joules < least_hotspot_share * profile.total.joules);
  if (!is_marginal) return {Scope::app, std::move(rows)};
  View all(profile, Scope::all);
  return {Scope::all, hotspots_in(profile, all)};
}

}  // namespace joules::profile
