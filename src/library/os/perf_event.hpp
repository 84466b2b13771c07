#pragma once

#include <cstdint>

#include "os/file.hpp"

namespace joules::os {

/// A machine-wide perf counter on one CPU. Each read gives its count as eight bytes.
File open_perf_counter(std::uint32_t pmu_type, std::uint64_t config, int cpu);

}  // namespace joules::os
