#include <io.h>
#include <process.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <thread>

#include "os/system.hpp"
#include "os/windows.hpp"

namespace joules::os {

std::int64_t real_suspended_ns() noexcept {
  const auto with_sleep_ns = static_cast<std::int64_t>(::GetTickCount64()) * 1'000'000;
  ULONGLONG without_sleep_100_ns = 0;
  ::QueryUnbiasedInterruptTime(&without_sleep_100_ns);
  return with_sleep_ns - static_cast<std::int64_t>(without_sleep_100_ns) * 100;
}

void sleep_real_ns(std::int64_t ns) {
  if (ns <= 0) return;
  // Sleep ends only on a tick of the clock. This kind of timer came with Windows 10 1803.
  constexpr DWORD high_resolution = 2;
  const File timer = adopt(::CreateWaitableTimerExW(nullptr, nullptr, high_resolution, TIMER_ALL_ACCESS));
  LARGE_INTEGER from_now_100_ns;
  from_now_100_ns.QuadPart = -(ns + 99) / 100;
  if (timer && ::SetWaitableTimer(handle_of(timer), &from_now_100_ns, 0, nullptr, nullptr, FALSE)) {
    ::WaitForSingleObject(handle_of(timer), INFINITE);
  } else {
    ::Sleep(static_cast<DWORD>((ns + 999'999) / 1'000'000));
  }
}

std::int64_t process_cpu_ns() noexcept { return cpu_ns_of_process(::GetCurrentProcess()); }

std::int64_t cpu_clock_step_ns() noexcept { return 15'625'000; }

double seconds_per_clock_tick() noexcept { return to_seconds(cpu_clock_step_ns()); }

int online_cpu_count() noexcept {
  return std::max(1, static_cast<int>(::GetActiveProcessorCount(ALL_PROCESSOR_GROUPS)));
}

std::optional<std::string> environment(const char* name) {
  const std::wstring wide_name = to_wide(name);
  std::wstring value(::GetEnvironmentVariableW(wide_name.c_str(), nullptr, 0), L'\0');
  if (value.empty()) return std::nullopt;
  ::GetEnvironmentVariableW(wide_name.c_str(), value.data(), static_cast<DWORD>(value.size()));
  return to_utf8(value.substr(0, value.find(L'\0')));
}

std::string user_config_folder() { return environment("LOCALAPPDATA").value_or(""); }

std::string system_config_folder() { return environment("ProgramData").value_or("C:/ProgramData"); }

std::string host_name() {
  std::array<wchar_t, 256> name{};
  auto size = static_cast<DWORD>(name.size());
  ::GetComputerNameExW(ComputerNameDnsHostname, name.data(), &size);
  return to_utf8(name.data());
}

// GetVersionEx tells a program without a manifest that it runs on Windows 8.
std::string kernel_name() {
  OSVERSIONINFOW version{};
  version.dwOSVersionInfoSize = sizeof version;
  const auto get_version = find_loaded<LONG WINAPI(OSVERSIONINFOW*)>(L"ntdll.dll", "RtlGetVersion");
  if (get_version == nullptr || get_version(&version) != 0) return "";
  return "Windows " + std::to_string(version.dwMajorVersion) + "." + std::to_string(version.dwMinorVersion) +
         "." + std::to_string(version.dwBuildNumber);
}

std::uint64_t memory_bytes() {
  MEMORYSTATUSEX memory{};
  memory.dwLength = sizeof memory;
  return ::GlobalMemoryStatusEx(&memory) ? memory.ullTotalPhys : 0;
}

bool has_terminal() noexcept { return ::_isatty(0) != 0 || ::_isatty(2) != 0; }

bool start_background_thread(std::function<void()> work) noexcept {
  pin_this_module();
  try {
    std::thread(driven_clock != nullptr ? driven_clock.load()->adopt(std::move(work)) : std::move(work))
        .detach();
    return true;
  } catch (const std::exception&) {
    return false;
  }
}

void on_fork(void (* /*before*/)(), void (* /*in_parent*/)(), void (* /*in_child*/)()) {}

// A DLL's own atexit handlers run after the other threads were killed, perhaps while they held a lock. Those
// of the C runtime's DLL run before.
void at_exit(void (*handler)()) {
  pin_this_module();
#if defined(_UCRT) || defined(_MSC_VER)
  ::_crt_atexit(handler);
#else
  find_loaded<int(void (*)())>(L"msvcrt", "atexit")(handler);
#endif
}

}  // namespace joules::os
