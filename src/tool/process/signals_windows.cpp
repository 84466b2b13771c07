#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>

#include "os/system.hpp"
#include "os/windows.hpp"
#include "process/signals.hpp"

namespace joules::process {
namespace {

HANDLE wake_event = nullptr;
int scope_depth = 0;
std::atomic<int> latest_event{0};

// The console tells the command by itself.
BOOL WINAPI on_console_event(DWORD event) {
  const bool is_key = event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT;
  latest_event = is_key ? SIGINT : SIGTERM;
  ::SetEvent(wake_event);
  // When the window closes, Windows ends this process on return from here, or after a few seconds.
  if (!is_key) ::Sleep(INFINITE);
  return TRUE;
}

}  // namespace

SignalScope::SignalScope() {
  if (wake_event == nullptr) wake_event = ::CreateEventW(nullptr, FALSE, FALSE, nullptr);
  if (scope_depth++ > 0) return;
  latest_event = 0;
  ::SetConsoleCtrlHandler(on_console_event, TRUE);
}

SignalScope::~SignalScope() {
  if (--scope_depth == 0) ::SetConsoleCtrlHandler(on_console_event, FALSE);
}

int SignalScope::received() { return latest_event; }

bool SignalScope::sleep_until(std::int64_t deadline_ns, int descriptor) {
  const std::int64_t left_ms =
      std::clamp<std::int64_t>((deadline_ns - os::monotonic_ns() + 999'999) / 1'000'000, 0, INFINITE - 1);
  const std::array<HANDLE, 2> watched = {wake_event, os::handle_of(descriptor)};
  return ::WaitForMultipleObjects(descriptor >= 0 ? 2 : 1, watched.data(), FALSE,
                                  static_cast<DWORD>(left_ms)) != WAIT_TIMEOUT;
}

}  // namespace joules::process
