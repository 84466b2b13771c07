// The parts of AMD SMI and ROCm SMI that Joules calls, declared here so that ROCm is not needed to build.
#pragma once

#include <array>
#include <cstdint>

namespace joules::source::amd_smi {

inline constexpr std::uint64_t init_gpus = 2;
enum Status : int { no_permission = 10 };

/// Larger than amdsmi_power_info_t in any version.
struct alignas(8) PowerInfo {
  std::array<std::uint32_t, 128> words;
};
/// The word with the current watts, which that with the average follows.
constexpr std::size_t first_power_word(int abi_version) { return abi_version <= 24 ? 0 : 2; }

struct Api {
  int (*init)(std::uint64_t);
  int (*status_text)(int, const char**);
  int (*sockets)(std::uint32_t*, void**);
  int (*processors)(void*, std::uint32_t*, void**);
  int (*pci_address)(void*, std::uint64_t*);
  int (*energy)(void*, std::uint64_t*, float*, std::uint64_t*);
  int (*power)(void*, PowerInfo*);
};

}  // namespace joules::source::amd_smi

namespace joules::source::rocm_smi {

enum Status : int { no_permission = 4 };

struct Api {
  int (*init)(std::uint64_t);
  int (*status_text)(int, const char**);
  int (*device_count)(std::uint32_t*);
  int (*pci_address)(std::uint32_t, std::uint64_t*);
  int (*energy)(std::uint32_t, std::uint64_t*, float*, std::uint64_t*);
  /// ROCm has this function from version 6 on.
  int (*power_uw)(std::uint32_t, std::uint64_t*, int*);
  int (*average_power_uw)(std::uint32_t, std::uint32_t, std::uint64_t*);
};

}  // namespace joules::source::rocm_smi
