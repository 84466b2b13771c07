#include <mach/mach.h>
#include <sys/sysctl.h>

#include <algorithm>
#include <array>
#include <span>

#include "os/dynamic_library.hpp"
#include "os/machine.hpp"
#include "os/system.hpp"

namespace joules::os {
namespace {

template <typename Value>
Value system_value(const char* name) {
  Value value{};
  std::size_t size = sizeof value;
  return ::sysctlbyname(name, &value, &size, nullptr, 0) == 0 ? value : Value{};
}

std::string system_text(const char* name) { return system_value<std::array<char, 256>>(name).data(); }

}  // namespace

std::optional<CpuInfo> query_cpu_info() {
  return CpuInfo{.name = system_text("machdep.cpu.brand_string"),
                 .sockets = std::max(1, system_value<int>("hw.packages")),
                 .threads = online_cpu_count(),
                 .is_intel = system_text("machdep.cpu.vendor") == "GenuineIntel",
                 .is_guest = system_value<int>("kern.hv_vmm_present") != 0};
}

// host_statistics would be shorter, but repeats its last answer to a caller that asks often.
std::optional<CpuTime> query_cpu_time() noexcept {
  natural_t cpu_count = 0;
  processor_info_array_t numbers = nullptr;
  mach_msg_type_number_t number_count = 0;
  const host_t host = ::mach_host_self();
  const kern_return_t status =
      ::host_processor_info(host, PROCESSOR_CPU_LOAD_INFO, &cpu_count, &numbers, &number_count);
  ::mach_port_deallocate(mach_task_self(), host);
  if (status != KERN_SUCCESS) return std::nullopt;

  CpuTime time;
  const double tick_seconds = seconds_per_clock_tick();
  for (const auto& cpu : std::span(reinterpret_cast<processor_cpu_load_info_t>(numbers), cpu_count)) {
    for (const int state : {CPU_STATE_USER, CPU_STATE_NICE, CPU_STATE_SYSTEM})
      time.busy_seconds += cpu.cpu_ticks[state] * tick_seconds;
    time.idle_seconds += cpu.cpu_ticks[CPU_STATE_IDLE] * tick_seconds;
  }
  ::vm_deallocate(mach_task_self(), reinterpret_cast<vm_address_t>(numbers), number_count * sizeof *numbers);
  return time;
}

std::optional<bool> query_runs_on_battery() {
  constexpr double unlimited_seconds = -2;  // kIOPSTimeRemainingUnlimited
  double (*seconds_left)() = nullptr;
  DynamicLibrary({"/System/Library/Frameworks/IOKit.framework/IOKit"})
      .find("IOPSGetTimeRemainingEstimate", seconds_left);
  if (seconds_left == nullptr) return std::nullopt;
  return seconds_left() != unlimited_seconds;
}

}  // namespace joules::os
