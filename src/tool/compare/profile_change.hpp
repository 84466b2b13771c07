// Two profiles and what changed between them.
#pragma once

#include <string>

#include "profile/difference.hpp"

namespace joules::compare {

struct ProfileChange {
  const profile::Profile& before;
  const profile::Profile& after;
  profile::Difference all;
  profile::Difference app;
  /// Each profile's own, and whatever else differs between the two.
  domain::Warnings warnings;

  const profile::Difference& of(profile::Scope scope) const {
    return scope == profile::Scope::all ? all : app;
  }
};

ProfileChange compare_profiles(const profile::Profile& before, const profile::Profile& after);

}  // namespace joules::compare
