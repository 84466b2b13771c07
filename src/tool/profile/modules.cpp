#include "profile/modules.hpp"

#include <algorithm>

#include "text/cpp_name.hpp"
#include "text/strings.hpp"

namespace joules::profile {

std::vector<ModuleRow> module_rows(const Profile& profile) {
  const CallTable& calls = profile.calls;
  std::map<std::string_view, std::pair<ModuleRow, attribute::PowerErrors>> by_path;
  for (const SiteCost& part : profile.costs) {
    if (part.cost.cpu_seconds == 0 && !(part.cost.joules > 0)) continue;
    const Function& leaf = calls.functions()[calls.function_of(calls.sites()[part.site].stack)];
    std::string_view path = calls.paths()[leaf.module];
    if (path.empty()) path = leaf.name.starts_with('[') ? std::string_view(leaf.name) : text::unknown_name;
    auto& [row, errors_joules] = by_path[path];
    row.cost += part.cost;
    add_errors(profile, part, errors_joules);
  }
  std::vector<ModuleRow> rows;
  for (auto& [path, sums] : by_path) {
    ModuleRow& row = rows.emplace_back(std::move(sums.first));
    row.name = text::base_name(path);
    row.path = path.starts_with('[') ? "" : path;
    static_cast<Doubt&>(row) = doubt_of(profile, row.cost, sums.second);
  }
  std::stable_sort(rows.begin(), rows.end(),
                   [](const ModuleRow& a, const ModuleRow& b) { return is_dearer(a.cost, b.cost); });
  return rows;
}

}  // namespace joules::profile
