// What AMD SMI and ROCm SMI have in common. Joules shuts neither down: AMD SMI does not count its users, and
// the program may be one.
#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <vector>

#include "source/sensor.hpp"

namespace joules::source {

/// Each function returns the library's status, which is 0 for success.
struct AmdDevice {
  /// Nothing if the library does not say.
  std::optional<std::uint64_t> pci_address;
  std::function<int(std::uint64_t* count, float* microjoules_per_count, std::uint64_t* time_ns)> energy;
  std::function<int(double* watts)> power;
};

struct AmdLibrary {
  std::vector<AmdDevice> devices;
  std::function<std::string(int status)> explain;
};

/// Both libraries' status for a call that a GPU or a version lacks.
inline constexpr int amd_not_supported = 2;

inline constexpr const char* amd_permission_fix =
    "Get access to /dev/kfd and /dev/dri: join the groups render and video, or ask for a GPU\n"
    "(docker --device, srun --gpus).";

/// Calls that overlap can crash the libraries or mix up GPUs.
std::mutex& amd_library_mutex();

template <typename Function, typename... Arguments>
int call_amd(Function* function, Arguments... arguments) {
  const std::lock_guard lock(amd_library_mutex());
  return function != nullptr ? function(arguments...) : amd_not_supported;
}

std::function<std::string(int)> explain_amd_status(const char* library,
                                                   int (*status_text)(int, const char**));

/// Without the driver, the libraries print errors as they start.
bool may_have_amd_driver(const Settings& settings);

Finding find_amd_gpus_in(const AmdLibrary& library, const Settings& settings);

}  // namespace joules::source
