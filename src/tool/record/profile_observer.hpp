#pragma once

#include <span>

#include "profile/profile.hpp"
#include "profile/slice.hpp"

namespace joules::record {

/// Sees a profile grow. After begin(), the calls come from another thread.
class ProfileObserver {
 public:
  virtual ~ProfileObserver() = default;
  /// Before the command starts, which it will not if this throws.
  virtual void begin(const profile::Profile& profile) = 0;
  virtual void add(const profile::Profile& profile, const profile::Slice& slice) = 0;
  /// About every second, and at the end. The profile's run then covers exactly the slices so far. `recent`
  /// are the provisional costs of the last `seconds`, by the best fit known yet.
  virtual void checkpoint(const profile::Profile& profile, std::span<const profile::SiteCost> recent,
                          double seconds) = 0;
};

}  // namespace joules::record
