#include <pthread.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <ctime>
#include <thread>

#include "os/posix.hpp"
#include "os/system.hpp"

namespace joules::os {
namespace {

std::int64_t read_clock_ns(clockid_t clock) noexcept {
  timespec time{};
  ::clock_gettime(clock, &time);
  return time.tv_sec * second_ns + time.tv_nsec;
}

}  // namespace

std::int64_t real_suspended_ns() noexcept {
  const std::int64_t with_sleep_ns = read_clock_ns(posix::boot_clocks().with_sleep);
  return with_sleep_ns - read_clock_ns(posix::boot_clocks().without_sleep);
}

void sleep_real_ns(std::int64_t ns) { std::this_thread::sleep_for(std::chrono::nanoseconds(ns)); }

std::int64_t process_cpu_ns() noexcept { return read_clock_ns(CLOCK_PROCESS_CPUTIME_ID); }

std::int64_t cpu_clock_step_ns() noexcept { return 100; }

double seconds_per_clock_tick() noexcept { return 1.0 / static_cast<double>(::sysconf(_SC_CLK_TCK)); }

int online_cpu_count() noexcept { return std::max(1, static_cast<int>(::sysconf(_SC_NPROCESSORS_ONLN))); }

std::optional<std::string> environment(const char* name) {
  const char* value = posix::trusted_variable(name);
  if (value == nullptr) return std::nullopt;
  return value;
}

std::string user_config_folder() {
  if (std::string folder = environment("XDG_CONFIG_HOME").value_or(""); !folder.empty()) return folder;
  const std::string home = environment("HOME").value_or("");
  return home.empty() ? home : home + "/.config";
}

std::string system_config_folder() { return "/etc"; }

std::string host_name() {
  std::array<char, 256> name{};
  ::gethostname(name.data(), name.size() - 1);
  return name.data();
}

std::string kernel_name() {
  utsname system{};
  return ::uname(&system) == 0 ? std::string(system.sysname) + " " + system.release : "";
}

std::uint64_t memory_bytes() {
  return static_cast<std::uint64_t>(std::max(0L, ::sysconf(_SC_PHYS_PAGES))) * ::sysconf(_SC_PAGESIZE);
}

bool has_terminal() noexcept { return ::isatty(STDIN_FILENO) == 1 || ::isatty(STDERR_FILENO) == 1; }

bool start_background_thread(std::function<void()> work) noexcept {
  // The thread inherits the mask, so there is no moment in which it could take a signal.
  sigset_t all;
  sigset_t previous;
  sigfillset(&all);
  ::pthread_sigmask(SIG_SETMASK, &all, &previous);
  bool started = true;
  try {
    std::thread(driven_clock != nullptr ? driven_clock.load()->adopt(std::move(work)) : std::move(work))
        .detach();
  } catch (const std::exception&) {
    started = false;
  }
  ::pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  return started;
}

void on_fork(void (*before)(), void (*in_parent)(), void (*in_child)()) {
  ::pthread_atfork(before, in_parent, in_child);
}

void at_exit(void (*handler)()) { std::atexit(handler); }

}  // namespace joules::os
