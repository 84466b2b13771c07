#pragma once

#include "profile/recording.hpp"

namespace joules::workflow {

/// All that follows from a profile's final costs: empty filters, time shares, code without names, and
/// what is in doubt about GPU kernels.
domain::Warnings profile_warnings(const profile::Recording& recording);

}  // namespace joules::workflow
