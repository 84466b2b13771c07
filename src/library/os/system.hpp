#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>

namespace joules::os {

/// Stands in for the monotonic clock, so that a test can drive time.
class Clock {
 public:
  virtual ~Clock() = default;
  virtual std::int64_t now_ns() noexcept = 0;
  virtual void sleep_ns(std::int64_t ns) = 0;
  virtual std::int64_t suspended_ns() noexcept { return 0; }
  /// What a new thread is to run in place of `work`, so that it shares this time.
  virtual std::function<void()> adopt(std::function<void()> work) = 0;
};

/// Null but in a test.
inline std::atomic<Clock*> driven_clock{nullptr};

/// CLOCK_MONOTONIC on Linux, which is also the clock of the profiler's samples.
inline std::int64_t monotonic_ns() noexcept {
  if (Clock* clock = driven_clock.load(std::memory_order_relaxed)) return clock->now_ns();
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}
inline std::int64_t unix_ns() noexcept {
  return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
}
inline constexpr std::int64_t millisecond_ns = 1'000'000;
inline constexpr std::int64_t second_ns = 1'000'000'000;
constexpr double to_seconds(std::int64_t ns) noexcept { return static_cast<double>(ns) * 1e-9; }
constexpr std::int64_t to_ns(double seconds) noexcept { return static_cast<std::int64_t>(seconds * 1e9); }

/// How long the whole machine has slept since it booted. It may read a little low, but never high.
std::int64_t suspended_ns() noexcept;
std::int64_t real_suspended_ns() noexcept;

void sleep_ns(std::int64_t ns);
/// Sleeps in real time even in a test, which cannot drive the time of another process.
void sleep_real_ns(std::int64_t ns);

std::int64_t process_cpu_ns() noexcept;
/// The step of that clock and of a thread's. Windows adds a whole tick to whatever runs at its end.
std::int64_t cpu_clock_step_ns() noexcept;
/// `period_ns`, or the shortest period of whole steps in which the CPU clocks say much.
inline std::int64_t resolved_by_cpu_clock_ns(std::int64_t period_ns) noexcept {
  return std::max(period_ns, 4 * cpu_clock_step_ns());
}
/// The step of the machine's CPU times, and the unit of those in /proc.
double seconds_per_clock_tick() noexcept;
int online_cpu_count() noexcept;

/// Nothing in a set-user-id program, whose caller must not choose the files that it opens.
std::optional<std::string> environment(const char* name);
/// Where this user's settings belong; empty if there is no such place.
std::string user_config_folder();
std::string system_config_folder();
std::string host_name();
/// Such as "Linux 6.1.0-18-amd64".
std::string kernel_name();
/// The installed memory that the system can use; 0 if it does not say.
std::uint64_t memory_bytes();
/// Whether standard input or standard error is a terminal.
bool has_terminal() noexcept;
/// Such as 2026-01-31T23:59:59Z.
std::string format_utc(std::int64_t unix_time_ns);

/// Starts a detached thread that takes none of the program's signals. False if the system has none to give.
bool start_background_thread(std::function<void()> work) noexcept;
void on_fork(void (*before)(), void (*in_parent)(), void (*in_child)());
/// Works as std::atexit does, but the handler runs while the background threads still do.
void at_exit(void (*handler)());

}  // namespace joules::os
