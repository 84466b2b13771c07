#include "source/sources.hpp"

namespace joules::source {

constexpr Source windows_sources[] = {
    {"emi", find_emi},   {"power-gadget", find_power_gadget, can_read_cpu},
    {"nvml", find_nvml}, {"power-file", find_power_file},
    estimate_source,
};

std::span<const Source> sources_of_this_system() { return windows_sources; }

}  // namespace joules::source
