#include "attribute/window.hpp"

#include <algorithm>
#include <utility>

namespace joules::attribute {
namespace {

constexpr double largest_clock_error_seconds = 0.03;

}  // namespace

double Window::program_cpu_seconds() const {
  double sum = 0;
  for (const Activity& activity : activities) sum += activity.cpu_seconds;
  return sum;
}

bool BlockBuilder::add(Window window) {
  block_.seconds += window.seconds;
  block_.other_cpu_seconds += window.other_cpu_seconds;
  block_.windows.push_back(std::move(window));
  return block_.seconds >= least_block_seconds;
}

Block BlockBuilder::take() {
  Block block = std::exchange(block_, {});
  // A shortfall is owed by the next block. Dropping it would turn the clock's noise into a neighbour.
  block_.other_cpu_seconds = std::clamp(block.other_cpu_seconds, -largest_clock_error_seconds, 0.0);
  block.other_cpu_seconds = std::max(0.0, block.other_cpu_seconds);
  return block;
}

}  // namespace joules::attribute
