#pragma once

#include <deque>
#include <optional>

#include "attribute/ledger.hpp"
#include "attribute/power_fit.hpp"

namespace joules::attribute {

/// The ledger of a program that is one activity, path 0, in bounded memory: the oldest windows of a long run
/// are divided by the fit known by then.
class ProgramShare {
 public:
  /// With `fixed_weights` nothing is fitted.
  ProgramShare(double baseline_watts, std::optional<PowerWeights> fixed_weights);
  void add(Window window, double gpu_joules);
  Ledger finish();

 private:
  void close_block();
  void settle(std::size_t block_count);

  double baseline_watts_;
  std::optional<PowerWeights> fixed_weights_;
  BlockBuilder builder_;
  PowerFit fit_;
  std::deque<Block> unsettled_;
  Ledger ledger_;
};

}  // namespace joules::attribute
