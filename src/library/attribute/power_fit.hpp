// Finds the power of each call path from how the energy of windows varies with what ran in them:
//
//   joules = static * seconds + sum power(path) * cpu_seconds(path) + power(others) * cpu_seconds(others)
//
// It compares stretches of every length, and uses those lengths at which the mix varies by more than sampling
// makes it seem to. A path's power is shrunk toward its leaf's, and a leaf's toward the mean, by as much as
// the data asks for. A task, such as a thread, may add a power of its own to whatever it runs, which is
// shrunk toward that of its kind in the same way. docs/reference/method.md gives the reasoning.
#pragma once

#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "attribute/power_weights.hpp"
#include "attribute/window.hpp"

namespace joules::attribute {

struct FitOptions {
  /// Idle power, if it was measured.
  double baseline_watts = NAN;
  /// Also finds the paths' errors and the program's margin, which triples the time.
  bool with_errors = false;
  /// Groups the tasks that are expected to be alike, for a fit that tells tasks apart.
  std::span<const std::uint32_t> kind_of_task;
};

class PowerFit {
 public:
  explicit PowerFit(bool tells_tasks_apart = false) : tells_tasks_apart_(tells_tasks_apart) {}

  /// Memory is bounded: past a limit, an even sample of all blocks so far is kept.
  void add(const Block& block);
  /// `leaf_of_path` groups the paths that are expected to be alike, and must cover every path that was added.
  PowerWeights solve(std::span<const std::uint32_t> leaf_of_path, const FitOptions& options = {}) const;

 private:
  void thin();

  bool tells_tasks_apart_;
  std::vector<Block> blocks_;
  std::size_t stored_size_ = 0;
  std::uint64_t blocks_seen_ = 0;
  /// Each block gets a pseudo-random key, and is kept while that is at most this.
  std::uint64_t key_limit_ = UINT64_MAX;
  std::vector<std::uint64_t> keys_;
};

}  // namespace joules::attribute
