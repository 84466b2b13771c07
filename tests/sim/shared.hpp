// The memory that a simulated machine shares with workloads and with the stand-in NVML, in any process.
#pragma once

#ifdef _WIN32
#include "sim/map_file_windows.hpp"
#else
#include "sim/map_file_posix.hpp"
#endif

#include <array>
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <string>

namespace sim {

/// What workloads have declared under one number.
struct alignas(64) Account {
  std::atomic<std::uint64_t> nanojoules;
  std::atomic<std::uint64_t> cpu_ns;
};

inline constexpr std::size_t gpu_account_count = 32;

/// The time of one kernel on a GPU, and what it draws beyond the power at rest.
struct GpuWork {
  std::int64_t start_ns;
  std::int64_t end_ns;
  float added_watts;
  std::uint16_t account;
  std::uint16_t gpu;
};

/// Where the stand-in driver of any process puts kernels for the machine.
struct GpuQueue {
  struct Slot {
    /// One more than the number of the work in it, once that is written.
    std::atomic<std::uint64_t> turn;
    GpuWork work;
  };
  std::atomic<std::uint64_t> count;
  std::array<Slot, 8192> slots;
};

/// A status is the vendor's code that the call returns; 0 is success.
struct Gpu {
  std::array<char, 96> uuid;
  std::array<char, 96> model;
  std::array<char, 96> mig_uuid;
  std::atomic<std::uint64_t> millijoules;
  std::atomic<unsigned> milliwatts;
  std::atomic<int> handle_status;
  std::atomic<int> energy_status;
  std::atomic<int> field_status;
  std::atomic<int> power_status;
  std::atomic<int> latency_us;
  /// The machine's time stands still.
  std::atomic<bool> is_paused;
  std::atomic<std::uint64_t> pci_address;
  /// 0 if it tells none.
  std::atomic<unsigned> limit_milliwatts;
  /// If it is not 0, the gauge shows this in place of the truth.
  std::atomic<unsigned> false_milliwatts;
  /// As on a Radeon.
  std::atomic<bool> counts_in_32_bits;
  /// How often its energy or power was asked for.
  std::atomic<unsigned> queries;

  /// Beside a counter that cannot move, any power would be a contradiction.
  unsigned shown_milliwatts() const {
    if (false_milliwatts != 0) return false_milliwatts;
    return is_paused && energy_status == 0 ? 0 : milliwatts.load();
  }
};

struct Shared {
  std::array<Account, 64> accounts;
  std::array<Gpu, 8> gpus;
  std::atomic<unsigned> gpu_count;
  std::atomic<unsigned> nvml_starts;
  std::atomic<int> nvml_init_status;
  std::atomic<int> nvml_count_status;
  std::array<Gpu, 8> amd_gpus;
  std::atomic<unsigned> amd_gpu_count;
  std::atomic<int> amd_smi_init_status;
  std::atomic<int> rocm_smi_init_status;
  GpuQueue gpu_queue;
};

inline constexpr const char* shared_file = "/simulator";

/// That of the machine under JOULES_ROOT, or null. It stays mapped, because a poller may outlive its machine.
inline Shared* map_shared() { return static_cast<Shared*>(map_file_under_root(shared_file, sizeof(Shared))); }

}  // namespace sim
