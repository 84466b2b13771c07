#pragma once

#include <deque>
#include <optional>
#include <span>
#include <vector>

#include "attribute/power_weights.hpp"
#include "attribute/window.hpp"
#include "region/window_history.hpp"

namespace joules::region {

/// Together they are the energy of all windows.
struct RegionLedger {
  std::vector<double> path_joules;
  double other_joules = 0;
  double recorder_joules = 0;
  double idle_joules = 0;
  WindowHistory history;
};

/// Divides windows among paths for as long as a program lives. Only recent windows are kept and fitted, which
/// bounds both the memory and the time of a fit.
class RegionShares {
 public:
  /// With `fixed_weights` nothing is fitted.
  explicit RegionShares(std::optional<attribute::PowerWeights> fixed_weights)
      : fixed_weights_(std::move(fixed_weights)) {}

  void add(attribute::Window window);
  bool is_full() const;
  /// Divides the older half of the kept windows for good. `name_of_path` must cover every path so far.
  void settle(std::span<const std::uint32_t> name_of_path);
  RegionLedger ledger(std::span<const std::uint32_t> name_of_path) const;

 private:
  attribute::PowerWeights fit(std::span<const std::uint32_t> name_of_path) const;

  std::optional<attribute::PowerWeights> fixed_weights_;
  attribute::BlockBuilder builder_;
  std::deque<attribute::Block> recent_;
  std::size_t recent_size_ = 0;
  RegionLedger settled_;
};

}  // namespace joules::region
