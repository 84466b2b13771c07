#pragma once

#include "source/diagnosis.hpp"

namespace joules::record {

/// Opens every source, and watches the counters for long enough to tell a live one from a frozen one.
source::Diagnosis diagnose();
/// The one that `joules profile` would choose.
source::SourceStatus find_sampler();

}  // namespace joules::record
