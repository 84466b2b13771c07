// A processor at its power limit draws the same whatever runs, which would make all functions seem alike.
#pragma once

#include <span>
#include <vector>

#include "attribute/power_weights.hpp"
#include "attribute/window.hpp"

namespace joules::attribute {

/// The band of power in which a run spent more time than in any other.
class Plateau {
 public:
  /// There must be a block.
  explicit Plateau(std::span<const Block> blocks);

  /// The blocks that are off it, or none if it holds too few to matter or is not flat.
  std::vector<Block> blocks_off() const;
  /// Whether, by these weights, what ran on it would have drawn clearly more.
  bool holds_back(const PowerWeights& weights) const;

 private:
  bool contains(const Block& block) const;
  bool is_flat() const;

  std::span<const Block> blocks_;
  double low_watts_ = 0;
  std::size_t block_count_ = 0;
};

}  // namespace joules::attribute
