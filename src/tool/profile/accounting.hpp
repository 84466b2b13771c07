// From slices to joules for each site: the same steps while a program runs and when its file is read.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "attribute/power_fit.hpp"
#include "attribute/split.hpp"
#include "profile/profile.hpp"
#include "profile/slice.hpp"

namespace joules::profile {

/// Sees each slice with the division of its energy: activity_joules[i] is of the site
/// window.activities[i].tag.
using SliceVisitor = std::function<void(const Slice&, const attribute::WindowShares&)>;

struct SliceBlock {
  std::vector<Slice> slices;
  attribute::Block block;

  void split(const attribute::PowerWeights& weights, const SliceVisitor& visit) const;
};

class SliceGrouper {
 public:
  /// True when a block is ready to take.
  bool add(Slice slice);
  SliceBlock take();

 private:
  attribute::BlockBuilder builder_;
  std::vector<Slice> slices_;
};

/// Those of the profile's attribution: fitted, or by time alone.
attribute::PowerWeights find_weights(const Profile& profile, const attribute::PowerFit& fit,
                                     std::span<const std::uint32_t> leaf_of_path, bool with_errors);
inline attribute::PowerWeights find_weights(const Profile& profile, const attribute::PowerFit& fit,
                                            bool with_errors) {
  return find_weights(profile, fit, profile.calls.leaf_of_fit_path(), with_errors);
}
/// False if find_weights() does not look at the fit.
bool is_fitted(const Profile& profile);

/// Sums divided slices.
class Books {
 public:
  void add(const attribute::Window& window, double gpu_joules, const attribute::WindowShares& shares);
  /// Sets the profile's costs, and its run's ledger and CPU time.
  void close_into(Profile& profile);

 private:
  attribute::Ledger ledger_;
  std::vector<SiteCost> costs_;
};

}  // namespace joules::profile
