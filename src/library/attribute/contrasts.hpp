// A run at every scale at once. It is halved again and again, down to single windows, and each halving gives
// one contrast: how the energy differs between the halves, and how what ran in them does. This is Haar's
// wavelet transform. Static power and slow drift cancel in a contrast, and contrasts share no noise.
#pragma once

#include <functional>

#include "attribute/fit_columns.hpp"
#include "attribute/machine_load.hpp"

namespace joules::attribute {

struct ColumnTime {
  std::uint32_t column = 0;
  double seconds = 0;
  /// A draw of the error that sampling left in `seconds`.
  double noise_seconds = 0;
};

/// Consecutive windows added up, or a contrast: the first half's rates less the second's, times `seconds`.
struct Stretch {
  double seconds = 0;
  double joules = 0;
  /// In the order of their columns.
  std::vector<ColumnTime> times;
  /// The sum of the squares that the errors of `times` are expected to have.
  double noise_squares = 0;
};

/// Contrasts of one scale are of about the same length, and come in the order of time.
using ContrastVisitor = std::function<void(std::size_t scale, const Stretch& contrast)>;

/// Returns the sum of all windows. There must be a block, and no block may be empty.
Stretch for_each_contrast(std::span<const Block> blocks, const FitColumns& columns, const MachineLoad& load,
                          const ContrastVisitor& visit);

}  // namespace joules::attribute
