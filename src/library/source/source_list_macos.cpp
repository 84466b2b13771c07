#include "source/sources.hpp"

namespace joules::source {

constexpr Source macos_sources[] = {
    {"ioreport", find_io_report},
    {"power-file", find_power_file},
    {"process-energy", find_process_energy, can_read_cpu},
    estimate_source,
};

std::span<const Source> sources_of_this_system() { return macos_sources; }

}  // namespace joules::source
