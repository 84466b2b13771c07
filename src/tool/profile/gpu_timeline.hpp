#pragma once

#include "profile/timeline.hpp"

namespace joules::profile {

/// The kernels' energy in the spans of the CPU's timeline, each at its mean power. There are no spans for a
/// merged job, whose nodes share no clock.
Timeline gpu_timeline(const GpuProfile& gpu, const Timeline& cpu);

}  // namespace joules::profile
