#include "os/machine.hpp"

namespace joules::os {

std::optional<CpuInfo> query_cpu_info() { return std::nullopt; }
std::optional<CpuTime> query_cpu_time() noexcept { return std::nullopt; }
std::optional<bool> query_runs_on_battery() { return std::nullopt; }

}  // namespace joules::os
