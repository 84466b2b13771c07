#pragma once

#include <algorithm>
#include <cstdint>
#include <random>
#include <vector>

#include "compare/study.hpp"

namespace joules::compare {

/// A round runs each command once. Every other round is shuffled, and the next is its mirror image, so that
/// over the two each command has the same mean position and a steady drift favours none. The commands of a
/// group stay together, so that those which are compared run close in time.
class RunOrder {
 public:
  RunOrder(const std::vector<Group>& groups, std::uint64_t seed) : random_(seed) {
    for (const Group& group : groups) blocks_.push_back(group.members);
  }

  std::vector<std::size_t> next_round() {
    const bool is_mirrored = rounds_++ % 2 == 1;
    const auto reorder = [&](auto& items) {
      is_mirrored ? std::reverse(items.begin(), items.end())
                  : std::shuffle(items.begin(), items.end(), random_);
    };
    reorder(blocks_);
    std::vector<std::size_t> order;
    for (std::vector<std::size_t>& block : blocks_) {
      reorder(block);
      order.insert(order.end(), block.begin(), block.end());
    }
    return order;
  }

 private:
  std::vector<std::vector<std::size_t>> blocks_;
  std::mt19937_64 random_;
  std::size_t rounds_ = 0;
};

}  // namespace joules::compare
