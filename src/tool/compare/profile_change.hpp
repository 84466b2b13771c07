// Two profiles and what changed between them.
#pragma once

#include "cluster/job.hpp"
#include "profile/difference.hpp"

namespace joules::compare {

struct ProfileChange {
  const cluster::Result& before;
  const cluster::Result& after;
  profile::Difference all;
  profile::Difference app;
  /// Each profile's own, and whatever else differs between the two.
  domain::Warnings warnings;
  /// Both say how much work they did. The differences then have the energy before multiplied by this.
  bool per_work = false;
  double before_scale = 1;
  /// If both traced kernels, and have their energy.
  std::optional<profile::Difference> gpu;

  const profile::Difference& of(profile::Scope scope) const {
    return scope == profile::Scope::all ? all : app;
  }
};

/// Both results must have a profile.
ProfileChange compare_profiles(const cluster::Result& before, const cluster::Result& after);

}  // namespace joules::compare
