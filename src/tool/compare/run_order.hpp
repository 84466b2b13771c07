#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <random>
#include <vector>

namespace joules::compare {

/// A round runs each command once. Every other round is shuffled, and the next is its mirror image, so that
/// over the two each command has the same mean position and a steady drift favours none.
class RunOrder {
 public:
  RunOrder(std::size_t command_count, std::uint64_t seed) : order_(command_count), random_(seed) {
    std::iota(order_.begin(), order_.end(), 0);
  }

  const std::vector<std::size_t>& next_round() {
    if (rounds_++ % 2 == 0) {
      std::shuffle(order_.begin(), order_.end(), random_);
    } else {
      std::reverse(order_.begin(), order_.end());
    }
    return order_;
  }

 private:
  std::vector<std::size_t> order_;
  std::mt19937_64 random_;
  std::size_t rounds_ = 0;
};

}  // namespace joules::compare
