#include "attribute/power_fit.hpp"

#include <algorithm>
#include <memory>

#include "attribute/fit_errors.hpp"
#include "attribute/power_limit.hpp"

namespace joules::attribute {
namespace {

// By size_of(): about 8 MB, and four minutes of one busy thread at worst.
constexpr std::size_t max_stored_size = 250'000;

// A fit that leaves less than this unexplained has met no power limit worth a second fit.
constexpr double least_misfit_of_a_limit = 0.03;

// Fewer blocks below a limit are mostly those in which it set in.
constexpr std::size_t least_blocks_below_a_limit = 15;

constexpr std::size_t least_blocks_to_spare_two = 8;

bool has_energy(std::span<const Block> blocks) {
  double joules = 0;
  for (const Block& block : blocks) joules += block.joules();
  return joules > 0;
}

// A run starts and ends somewhere inside a step of the counter, so the energy of its first and last window
// may be off by a whole step. Where steps are as long as blocks, that would pass for noise everywhere.
std::span<const Block> without_ragged_ends(std::span<const Block> blocks) {
  if (blocks.size() < least_blocks_to_spare_two || blocks[1].windows.size() > 1) return blocks;
  const std::span<const Block> inner = blocks.subspan(1, blocks.size() - 2);
  return has_energy(inner) ? inner : blocks;
}

struct Fit {
  Fit(FitDesign of, double baseline_watts) : design(std::move(of)), solver(design, baseline_watts) {}

  FitDesign design;
  FitSolver solver;
};

// Null unless the run has a plateau on which the rest of it would predict more power.
std::unique_ptr<Fit> fit_below_a_limit(const Fit& whole, std::span<const Block> blocks,
                                       const Likeness& likeness, double baseline_watts) {
  const double misfit = whole.solver.misfit();
  if (misfit < least_misfit_of_a_limit) return nullptr;
  const Plateau plateau(blocks);
  const std::vector<Block> rest = plateau.blocks_off();
  if (!has_energy(rest)) return nullptr;
  auto fit = std::make_unique<Fit>(FitDesign(rest, likeness), baseline_watts);

  if (!plateau.holds_back(fit->solver.weights())) return nullptr;
  if (rest.size() < least_blocks_below_a_limit)
    return std::make_unique<Fit>(FitDesign(blocks, likeness, FitDesign::Rows::total_only), baseline_watts);
  return fit->solver.misfit() < misfit ? std::move(fit) : nullptr;
}

void merge_equal_powers(std::vector<Activity>& activities, bool tells_tasks_apart) {
  const auto key = [&](const Activity& of) { return std::pair(of.path, tells_tasks_apart ? of.task : 0); };
  std::sort(activities.begin(), activities.end(),
            [&](const Activity& a, const Activity& b) { return key(a) < key(b); });
  std::vector<Activity> merged;
  for (const Activity& activity : activities) {
    if (merged.empty() || key(merged.back()) != key(activity))
      merged.push_back({.path = activity.path, .task = key(activity).second});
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
    merge_equal_powers(window.activities, tells_tasks_apart_);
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
  const Likeness likeness{leaf_of_path, options.kind_of_task};
  if (!has_energy(blocks_)) return PowerWeights::by_time(options.baseline_watts);
  const std::span<const Block> fitted = without_ragged_ends(blocks_);
  auto fit = std::make_unique<Fit>(FitDesign(fitted, likeness), options.baseline_watts);
  if (auto limited = fit_below_a_limit(*fit, fitted, likeness, options.baseline_watts))
    fit = std::move(limited);
  PowerWeights weights = fit->solver.weights();
  if (options.with_errors) draw_errors(fit->design, fit->solver, blocks_, weights);
  return weights;
}

}  // namespace joules::attribute
