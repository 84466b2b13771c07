// The power fit as a linear system: one row for each window, one column for each unknown power.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "attribute/window.hpp"
#include "stats/ridge.hpp"

namespace joules::attribute {

struct FitDesign {
  static constexpr std::uint32_t static_column = 0;
  static constexpr std::uint32_t mean_column = 1;
  /// This column and all later ones hold differences: others and leaves from the mean, paths from their leaf,
  /// and each block's power from the model, which takes up drift and the error in other processes' time.
  static constexpr std::uint32_t other_column = 2;
  static constexpr std::uint32_t first_leaf_column = 3;
  static constexpr std::uint32_t no_column = UINT32_MAX;

  FitDesign(std::span<const Block> blocks, std::span<const std::uint32_t> leaf_of_path);

  /// The power of a path, per busy CPU, under the solution `x`.
  double path_watts(std::size_t path, std::span<const double> x) const;

  /// The windows' rows come first. Then each busy path has a row by which the solver can hold its power at 0.
  stats::SparseMatrix matrix;
  std::vector<double> joules;
  std::vector<double> seconds;
  std::vector<std::uint32_t> leaf_column_of_path;
  std::vector<std::uint32_t> own_column_of_path;
  std::vector<double> cpu_seconds_of_path;
  std::uint32_t first_path_column = 0;
  std::uint32_t first_block_column = 0;
  std::uint32_t column_count = 0;

  double mean_watts = 0;
  double low_watts = 0;
  double busy_cpus = 0;
  bool others_vary = false;

 private:
  void assign_columns(std::span<const Block> blocks, std::span<const std::uint32_t> leaf_of_path);
  void add_activities(const Window& window);
  void add_path_rows();
};

}  // namespace joules::attribute
