#pragma once

#include "profile/profile.hpp"

namespace joules::workflow {

/// All that follows from a profile's final costs: empty filters, time shares, and code without names.
domain::Warnings profile_warnings(const profile::Profile& profile);

}  // namespace joules::workflow
