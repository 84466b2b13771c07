#include "profile/view.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "text/cpp_name.hpp"

namespace joules::profile {

bool matches_filter(std::string_view function_name, std::string_view prefix) {
  const std::vector<std::string_view> owners = text::owners_of(function_name);
  return text::qualified_name(function_name).starts_with(prefix) ||
         std::any_of(owners.begin(), owners.end(), [&](std::string_view name) {
           return name.starts_with(prefix) || text::without_anonymous_namespaces(name).starts_with(prefix);
         });
}

bool View::keeps(std::uint32_t function) {
  if (scope_ == Scope::all) return !profile_.calls.functions()[function].is_only_in_app;
  const std::vector<std::string>& filters = profile_.filters;
  while (kept_functions_.size() <= function) {
    const Function& next = profile_.calls.functions()[kept_functions_.size()];
    const bool is_in_kernel = profile_.calls.is_in_kernel(static_cast<std::uint32_t>(kept_functions_.size()));
    const auto matches = [&](const std::string& prefix) { return matches_filter(next.name, prefix); };
    kept_functions_.push_back(filters.empty() ? next.is_application
                                              : !is_in_kernel && !next.is_only_in_app &&
                                                    std::any_of(filters.begin(), filters.end(), matches));
  }
  return kept_functions_[function];
}

std::optional<std::uint32_t> View::function_of_site(std::uint32_t site) {
  const CallTable& calls = profile_.calls;
  while (site_functions_.size() <= site) {
    std::uint32_t stack = calls.sites()[site_functions_.size()].stack;
    while (stack != Trie::root && !keeps(calls.function_of(stack))) stack = calls.stacks().parent(stack);
    site_functions_.push_back(stack != Trie::root ? std::optional(calls.namesake_of(calls.function_of(stack)))
                                                  : std::nullopt);
  }
  return site_functions_[site];
}

std::vector<PlacedFrame> View::frames_of_site(std::uint32_t site, std::size_t most) {
  const CallTable& calls = profile_.calls;
  std::vector<PlacedFrame> frames;
  calls.for_each_frame(calls.sites()[site], [&](std::uint32_t function, SourceLine line) {
    if (keeps(function)) frames.push_back({calls.namesake_of(function), line});
    return frames.size() < most;
  });
  return frames;
}

CallTree View::tree(std::span<const SiteCost> costs) {
  constexpr std::uint32_t unseen = UINT32_MAX;
  const CallTable& calls = profile_.calls;
  CallTree tree{.self = {{}}};
  std::vector<std::uint32_t> node_of_stack(calls.stacks().size(), unseen);
  node_of_stack[Trie::root] = Trie::root;
  std::vector<std::uint32_t> new_stacks;
  for (const auto& [site, cost] : costs) {
    tree.node_of_cost.push_back(Trie::root);
    if (cost.cpu_seconds == 0 && cost.joules == 0) continue;
    std::uint32_t stack = calls.sites()[site].stack;
    for (; node_of_stack[stack] == unseen; stack = calls.stacks().parent(stack)) new_stacks.push_back(stack);
    std::uint32_t node = node_of_stack[stack];
    for (; !new_stacks.empty(); new_stacks.pop_back()) {
      const std::uint32_t function = calls.function_of(new_stacks.back());
      if (keeps(function)) node = tree.nodes.child(node, calls.namesake_of(function));
      node_of_stack[new_stacks.back()] = node;
    }
    tree.self.resize(tree.nodes.size());
    tree.self[node] += cost;
    tree.node_of_cost.back() = node;
  }
  return tree;
}

template <typename Charge>
void View::charge_callers(Charge charge) {
  const CallTable& calls = profile_.calls;
  std::vector<const SiteCost*> last_charged(calls.functions().size());
  for (const SiteCost& part : profile_.costs) {
    for (std::uint32_t stack = calls.sites()[part.site].stack; stack != Trie::root;
         stack = calls.stacks().parent(stack)) {
      if (!keeps(calls.function_of(stack))) continue;
      const std::uint32_t function = calls.namesake_of(calls.function_of(stack));
      if (std::exchange(last_charged[function], &part) != &part) charge(function, part);
    }
  }
}

std::vector<FunctionCost> View::functions() {
  std::vector<FunctionCost> rows(profile_.calls.functions().size());
  std::vector<attribute::PowerErrors> errors_joules(rows.size());
  for (const auto& [site, cost] : profile_.costs) {
    const auto function = function_of_site(site);
    if (!function) continue;
    rows[*function].self += cost;
    add_errors(profile_, {site, cost}, errors_joules[*function]);
  }
  charge_callers([&](std::uint32_t function, const SiteCost& part) { rows[function].total += part.cost; });
  for (std::uint32_t function = 0; function < rows.size(); ++function) {
    rows[function].function = function;
    static_cast<Doubt&>(rows[function]) = doubt_of(profile_, rows[function].self, errors_joules[function]);
  }
  std::erase_if(rows,
                [](const FunctionCost& row) { return row.total.cpu_seconds == 0 && row.total.joules == 0; });
  const auto rank = [](const FunctionCost& row) {
    return std::tuple(std::fmax(row.self.joules, 0), row.self.cpu_seconds, std::fmax(row.total.joules, 0));
  };
  std::stable_sort(rows.begin(), rows.end(),
                   [&](const FunctionCost& a, const FunctionCost& b) { return rank(a) > rank(b); });
  return rows;
}

std::vector<Doubt> View::total_doubts() {
  std::vector<std::pair<Cost, attribute::PowerErrors>> sums(profile_.calls.functions().size());
  charge_callers([&](std::uint32_t function, const SiteCost& part) {
    sums[function].first += part.cost;
    add_errors(profile_, part, sums[function].second);
  });
  std::vector<Doubt> doubts;
  doubts.reserve(sums.size());
  for (const auto& [total, errors_joules] : sums) doubts.push_back(doubt_of(profile_, total, errors_joules));
  return doubts;
}

double View::outside_joules() {
  double joules = std::isnan(profile_.total.joules) ? NAN : 0;
  for (const auto& [site, cost] : profile_.costs) joules += function_of_site(site) ? 0 : cost.joules;
  return joules;
}

}  // namespace joules::profile
