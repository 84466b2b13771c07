#pragma once

#include "source/sensor.hpp"

namespace joules::source {

/// Whether a package, or a whole-machine meter that can stand in for it, can be read.
bool can_read_cpu(const Sensors& sensors);

/// Sets `in_total` so that no two of the chosen sensors overlap.
void choose_total(Sensors& sensors);

}  // namespace joules::source
