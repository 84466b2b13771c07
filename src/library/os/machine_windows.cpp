#include <intrin.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include "os/machine.hpp"
#include "os/system.hpp"
#include "os/windows.hpp"

namespace joules::os {
namespace {

std::string processor_value(const wchar_t* name) {
  std::array<wchar_t, 256> text{};
  DWORD size_bytes = sizeof text;
  if (::RegGetValueW(HKEY_LOCAL_MACHINE, LR"(HARDWARE\DESCRIPTION\System\CentralProcessor\0)", name,
                     RRF_RT_REG_SZ, nullptr, text.data(), &size_bytes) != ERROR_SUCCESS)
    return "";
  std::string value = to_utf8(text.data());
  value.erase(value.find_last_not_of(' ') + 1);
  return value.erase(0, value.find_first_not_of(' '));
}

int count_sockets() {
  using Record = SYSTEM_LOGICAL_PROCESSOR_INFORMATION_EX;
  DWORD size_bytes = 0;
  ::GetLogicalProcessorInformationEx(RelationProcessorPackage, nullptr, &size_bytes);
  std::vector<char> records(size_bytes);
  const auto record_at = [&](std::size_t offset) {
    return reinterpret_cast<Record*>(records.data() + offset);
  };
  if (!::GetLogicalProcessorInformationEx(RelationProcessorPackage, record_at(0), &size_bytes)) return 1;
  int sockets = 0;
  for (std::size_t offset = 0; offset < size_bytes; offset += record_at(offset)->Size) ++sockets;
  return std::max(1, sockets);
}

// Windows itself often runs on Hyper-V, as the root partition, which has the whole processor.
bool is_guest() {
#if defined(_M_X64) || defined(_M_IX86)
  const auto leaf = [](int number) {
    std::array<int, 4> registers{};
    __cpuid(registers.data(), number);
    return registers;
  };
  const bool has_hypervisor = leaf(1)[2] < 0;
  if (!has_hypervisor) return false;
  const bool is_hyper_v = std::memcmp(&leaf(0x40000000)[1], "Microsoft Hv", 12) == 0;
  const bool manages_cpus = (leaf(0x40000003)[1] & 1 << 12) != 0;
  return !is_hyper_v || !manages_cpus;
#else
  return false;
#endif
}

}  // namespace

std::optional<CpuInfo> query_cpu_info() {
  return CpuInfo{.name = processor_value(L"ProcessorNameString"),
                 .sockets = count_sockets(),
                 .threads = online_cpu_count(),
                 .is_intel = processor_value(L"VendorIdentifier") == "GenuineIntel",
                 .is_guest = is_guest()};
}

std::optional<CpuTime> query_cpu_time() noexcept {
  FILETIME idle, kernel_and_idle, user;
  if (!::GetSystemTimes(&idle, &kernel_and_idle, &user)) return std::nullopt;
  // As nanoseconds, the sum over many CPUs would overflow within a few years of uptime.
  const auto seconds = [](const FILETIME& time) {
    return (time.dwHighDateTime * 0x1p32 + time.dwLowDateTime) * 1e-7;
  };
  return CpuTime{seconds(kernel_and_idle) - seconds(idle) + seconds(user), seconds(idle)};
}

std::optional<bool> query_runs_on_battery() {
  SYSTEM_POWER_STATUS power{};
  if (!::GetSystemPowerStatus(&power) || power.ACLineStatus > 1) return std::nullopt;
  return power.ACLineStatus == 0;
}

}  // namespace joules::os
