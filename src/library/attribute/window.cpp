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

void Window::add_activity(const Activity& activity) {
  activities.push_back(activity);
  other_cpu_seconds -= activity.cpu_seconds;
}

void Window::extend(const Window& next) {
  end_ns = next.end_ns;
  joules += next.joules;
  activities = {{.cpu_seconds = program_cpu_seconds() + next.program_cpu_seconds()}};
  running_seconds += next.running_seconds;
  profiler_cpu_seconds += next.profiler_cpu_seconds;
  other_cpu_seconds += next.other_cpu_seconds;
  gpu_joules += next.gpu_joules;
  domain_joules.resize(next.domain_joules.size());
  for (std::size_t i = 0; i < domain_joules.size(); ++i) domain_joules[i] += next.domain_joules[i];
}

double Block::joules() const {
  double sum = 0;
  for (const Window& window : windows) sum += window.joules;
  return sum;
}

std::size_t size_of(const Block& block) {
  std::size_t size = 0;
  for (const Window& window : block.windows) size += 4 + window.activities.size();
  return size;
}

bool BlockBuilder::add(Window window) {
  block_.seconds += window.seconds();
  block_.other_cpu_seconds += window.other_cpu_seconds;
  block_.windows.push_back(std::move(window));
  return block_.seconds >= least_block_seconds;
}

Block BlockBuilder::take(std::size_t process_count) {
  Block block = std::exchange(block_, {});
  // A shortfall is owed by the next block. Dropping it would turn the clock's noise into a neighbour.
  block_.other_cpu_seconds = std::clamp(
      block.other_cpu_seconds, -largest_clock_error_seconds * static_cast<double>(process_count), 0.0);
  block.other_cpu_seconds = std::max(0.0, block.other_cpu_seconds);
  return block;
}

}  // namespace joules::attribute
