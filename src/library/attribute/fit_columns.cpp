#include "attribute/fit_columns.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_map>

namespace joules::attribute {
namespace {

// Less time than this says nothing about a power, and its column would only slow the fit.
constexpr double least_cpu_seconds_for_a_column = 0.003;

}  // namespace

FitColumns::FitColumns(std::span<const Block> blocks, std::span<const std::uint32_t> leaf_of_path)
    : leaf_column_of_path(leaf_of_path.size()),
      own_column_of_path(leaf_of_path.size()),
      cpu_seconds_of_path(leaf_of_path.size()) {
  for (const Block& block : blocks) {
    for (const Window& window : block.windows) {
      for (const Activity& activity : window.activities)
        cpu_seconds_of_path[activity.path] += activity.cpu_seconds;
    }
  }
  struct Leaf {
    double cpu_seconds = 0;
    std::uint32_t column = no_column;
  };
  std::unordered_map<std::uint32_t, Leaf> leaves;
  for (std::size_t path = 0; path < leaf_of_path.size(); ++path)
    leaves[leaf_of_path[path]].cpu_seconds += cpu_seconds_of_path[path];

  // The busiest paths get neighbouring columns, which the draws of errors keep independent of each other.
  std::vector<std::uint32_t> paths(leaf_of_path.size());
  std::iota(paths.begin(), paths.end(), 0);
  std::stable_sort(paths.begin(), paths.end(), [&](std::uint32_t a, std::uint32_t b) {
    return cpu_seconds_of_path[a] > cpu_seconds_of_path[b];
  });
  for (const std::uint32_t path : paths) {
    Leaf& leaf = leaves[leaf_of_path[path]];
    if (leaf.column == no_column && leaf.cpu_seconds >= least_cpu_seconds_for_a_column) leaf.column = count++;
    leaf_column_of_path[path] = leaf.column;
  }
  first_path_column = count;
  for (const std::uint32_t path : paths) {
    const double own = cpu_seconds_of_path[path];
    const double rest_of_leaf = leaves[leaf_of_path[path]].cpu_seconds - own;
    const bool stands_apart = std::min(own, rest_of_leaf) >= least_cpu_seconds_for_a_column;
    own_column_of_path[path] = stands_apart ? count++ : no_column;
  }
}

double FitColumns::path_watts(std::size_t path, std::span<const double> x) const {
  double watts = x[mean_column];
  for (const std::uint32_t column : {leaf_column_of_path[path], own_column_of_path[path]}) {
    if (column != no_column) watts += x[column];
  }
  return watts;
}

}  // namespace joules::attribute
