#pragma once

#include <compare>
#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace joules::region {

/// Numbers the names of regions, and the places in which a thread can be.
class RegionPaths {
 public:
  /// The number of both the name and the path of unmarked work.
  static constexpr std::uint32_t outside = 0;
  static constexpr std::size_t max_names = 10'000;
  static constexpr std::size_t max_paths = 50'000;
  /// Stands in for any name that would exceed a limit.
  static constexpr std::string_view overflow_name = "[other regions]";

  /// The order and repetition of the outer regions are forgotten, so recursion makes no new paths.
  struct Path {
    std::uint32_t innermost_name = outside;
    /// The names of all open regions, the innermost included, in sorted order.
    std::vector<std::uint32_t> open_names;
    auto operator<=>(const Path&) const = default;
  };

  RegionPaths();
  std::uint32_t enter(std::uint32_t outer_path, std::string_view name);

  std::size_t size() const { return paths_.size(); }
  const Path& operator[](std::size_t path) const { return *paths_[path]; }
  /// A name keeps its address as others are added.
  const std::deque<std::string>& names() const { return names_; }
  bool overflowed() const { return overflowed_; }

 private:
  Path extend(std::uint32_t outer_path, std::uint32_t name) const;
  std::uint32_t number(std::string_view name);
  std::uint32_t number(Path path);

  std::deque<std::string> names_;
  std::unordered_map<std::string_view, std::uint32_t> name_numbers_;
  std::vector<const Path*> paths_;
  std::map<Path, std::uint32_t> path_numbers_;
  bool overflowed_ = false;
};

}  // namespace joules::region
