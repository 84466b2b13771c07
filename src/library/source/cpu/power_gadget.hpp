// Intel Power Gadget's EnergyLib, which Intel has withdrawn but older Windows machines still have.
#pragma once

#include "os/dynamic_library.hpp"
#include "source/sensor.hpp"

namespace joules::source::power_gadget {

Finding find_in(const os::DynamicLibrary& library);

}  // namespace joules::source::power_gadget
