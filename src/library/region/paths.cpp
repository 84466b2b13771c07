#include "region/paths.hpp"

#include <algorithm>

namespace joules::region {

RegionPaths::RegionPaths() { number(Path{number("[outside regions]"), {outside}}); }

std::uint32_t RegionPaths::enter(std::uint32_t outer_path, std::string_view name) {
  const bool has_room = paths_.size() < max_paths;
  if (name_numbers_.contains(name) || (has_room && names_.size() <= max_names)) {
    Path path = extend(outer_path, number(name));
    if (has_room || path_numbers_.contains(path)) return number(std::move(path));
  }
  overflowed_ = true;
  return number(extend(outer_path, number(overflow_name)));
}

RegionPaths::Path RegionPaths::extend(std::uint32_t outer_path, std::uint32_t name) const {
  Path path{.innermost_name = name};
  if (outer_path != outside) path.open_names = paths_[outer_path]->open_names;
  const auto place = std::lower_bound(path.open_names.begin(), path.open_names.end(), name);
  if (place == path.open_names.end() || *place != name) path.open_names.insert(place, name);
  return path;
}

std::uint32_t RegionPaths::number(std::string_view name) {
  if (const auto known = name_numbers_.find(name); known != name_numbers_.end()) return known->second;
  const auto next = static_cast<std::uint32_t>(names_.size());
  name_numbers_.emplace(names_.emplace_back(name), next);
  return next;
}

std::uint32_t RegionPaths::number(Path path) {
  if (const auto known = path_numbers_.find(path); known != path_numbers_.end()) return known->second;
  const auto next = static_cast<std::uint32_t>(paths_.size());
  // Room first: a number in the map without its path would outlive a failed allocation.
  if (paths_.size() == paths_.capacity()) paths_.reserve(2 * paths_.size() + 1);
  paths_.push_back(&path_numbers_.emplace(std::move(path), next).first->first);
  return next;
}

}  // namespace joules::region
