// The power fit as a linear system: a row for each contrast in which the mix varies by more than sampling
// makes it seem to, and a column for each unknown power.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "attribute/fit_columns.hpp"
#include "attribute/machine_load.hpp"
#include "stats/ridge.hpp"

namespace joules::attribute {

/// CPU times show something only if their squares vary by this many times their noise.
inline constexpr double least_variation_over_noise = 1.6;

struct FitDesign {
  struct Contrast {
    double joules = 0;
    /// An error of one watt between its halves makes this many joules.
    double seconds = 0;
    /// The share of the mix's variation, at this scale and around this time, that is surely not noise.
    double reliability = 1;
    /// The expected sum of squares of its row in `noise`.
    double noise_squares = 0;
  };

  enum class Rows { all, total_only };

  FitDesign(std::span<const Block> blocks, const Likeness& likeness, Rows rows = Rows::all);

  FitColumns columns;
  MachineLoad load;
  std::vector<Contrast> contrasts;
  /// The contrasts of each scale, from the shortest, in the order of time.
  std::vector<std::vector<std::uint32_t>> rows_of_scale;
  double total_joules = 0;

  /// The contrasts' rows come first, and then that of the whole run. Last, each busy path has a row by which
  /// the solver can hold its power at 0.
  stats::SparseMatrix matrix;
  /// For each contrast, a draw of the errors that sampling left in its row.
  stats::SparseMatrix noise;

  std::size_t total_row() const { return contrasts.size(); }

 private:
  void add_path_row(std::uint32_t path, const std::map<std::uint32_t, double>& seconds_by_task);
  void add_path_rows(std::span<const Block> blocks);
};

}  // namespace joules::attribute
