#include "attribute/power_fit.hpp"

#include <algorithm>

#include "attribute/fit_errors.hpp"

namespace joules::attribute {
namespace {

// By size_of(): about 8 MB, and four minutes of one busy thread at worst.
constexpr std::size_t max_stored_size = 250'000;

void merge_equal_paths(std::vector<Activity>& activities) {
  std::sort(activities.begin(), activities.end(),
            [](const Activity& a, const Activity& b) { return a.path < b.path; });
  std::vector<Activity> merged;
  for (const Activity& activity : activities) {
    if (merged.empty() || merged.back().path != activity.path) merged.push_back({.path = activity.path});
    merged.back().cpu_seconds += activity.cpu_seconds;
    merged.back().noise_seconds += activity.noise_seconds;
  }
  merged.shrink_to_fit();
  activities = std::move(merged);
}

// Multiples of the golden ratio are spread evenly, and in step with no rhythm of the program.
std::uint64_t key_of(std::uint64_t index) { return index * 0x9E3779B97F4A7C15U; }

}  // namespace

void PowerFit::add(const Block& block) {
  const std::uint64_t key = key_of(blocks_seen_++);
  if (key > key_limit_) return;
  Block kept = block;
  std::erase_if(kept.windows, [](const Window& window) { return window.seconds() <= 0; });
  if (kept.windows.empty()) return;
  for (Window& window : kept.windows) {
    merge_equal_paths(window.activities);
    window.domain_joules = std::vector<double>();
  }
  stored_size_ += size_of(kept);
  blocks_.push_back(std::move(kept));
  keys_.push_back(key);
  if (stored_size_ > max_stored_size) thin();
}

void PowerFit::thin() {
  key_limit_ -= key_limit_ / 4;
  std::size_t kept = 0;
  for (std::size_t index = 0; index < blocks_.size(); ++index) {
    if (keys_[index] > key_limit_) {
      stored_size_ -= size_of(blocks_[index]);
      continue;
    }
    std::swap(blocks_[kept], blocks_[index]);
    keys_[kept++] = keys_[index];
  }
  blocks_.resize(kept);
  keys_.resize(kept);
}

PowerWeights PowerFit::solve(std::span<const std::uint32_t> leaf_of_path, const FitOptions& options) const {
  if (blocks_.empty()) return PowerWeights::by_time(options.baseline_watts);
  const FitDesign design(blocks_, leaf_of_path);
  if (design.load.mean_watts <= 0) return PowerWeights::by_time(options.baseline_watts);
  const FitSolver solver(design, options.baseline_watts);
  PowerWeights weights = solver.weights();
  if (options.with_errors) draw_errors(design, solver, blocks_, weights);
  return weights;
}

}  // namespace joules::attribute
