// The unknown powers of the fit, and the column of each.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "attribute/window.hpp"

namespace joules::attribute {

struct FitColumns {
  static constexpr std::uint32_t static_column = 0;
  static constexpr std::uint32_t mean_column = 1;
  /// This column and all later ones hold differences: others and leaves from the mean, paths from their leaf.
  static constexpr std::uint32_t other_column = 2;
  static constexpr std::uint32_t first_leaf_column = 3;
  static constexpr std::uint32_t no_column = UINT32_MAX;

  FitColumns(std::span<const Block> blocks, std::span<const std::uint32_t> leaf_of_path);

  /// The power of a path, per busy CPU, under the solution `x`.
  double path_watts(std::size_t path, std::span<const double> x) const;

  std::vector<std::uint32_t> leaf_column_of_path;
  std::vector<std::uint32_t> own_column_of_path;
  std::vector<double> cpu_seconds_of_path;
  std::uint32_t first_path_column = 0;
  std::uint32_t count = first_leaf_column;
};

}  // namespace joules::attribute
