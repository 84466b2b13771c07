// One function for each source. None throws because hardware is missing or broken: the Finding says so.
#pragma once

#include <cstdint>
#include <functional>

#include "os/file.hpp"
#include "source/sensor.hpp"

namespace joules::source {

Finding find_powercap(const Settings& settings);
Finding find_perf_power(const Settings& settings);
Finding find_hwmon(const Settings& settings);
Finding find_emi(const Settings& settings);
Finding find_power_gadget(const Settings& settings);
Finding find_io_report(const Settings& settings);
Finding find_process_energy(const Settings& settings);
Finding find_nvml(const Settings& settings);
Finding find_amd_smi(const Settings& settings);
Finding find_rocm_smi(const Settings& settings);
Finding find_amd_hwmon(const Settings& settings);
Finding find_intel_hwmon(const Settings& settings);
Finding find_power_file(const Settings& settings);
Finding find_estimate(const Settings& settings);

using PerfOpener = std::function<os::File(std::uint32_t pmu_type, std::uint64_t config, int cpu)>;
Finding find_perf_power_with(const Settings& settings, const PerfOpener& open_counter);

}  // namespace joules::source
