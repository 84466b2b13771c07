#pragma once

#include <cstdint>
#include <optional>

namespace joules::os {

/// Lets any thread of this process look at the one that made it.
class ThreadProbe {
 public:
  ThreadProbe() noexcept;
  /// Nothing once the thread has ended.
  std::optional<std::int64_t> cpu_ns() const noexcept;
  /// False if it runs or waits for a CPU; nothing if the system does not say.
  std::optional<bool> is_asleep() const;

 private:
  std::int64_t id_;
  /// Of its CPU clock, which only Linux names apart from the thread.
  std::int64_t clock_;
};

/// Calls a function as a thread ends, when its thread_local objects may be gone. exit() does not call it.
class ThreadExitHook {
 public:
  explicit ThreadExitHook(void (*on_exit)(void* argument)) noexcept;
  /// Arms the hook for the calling thread. False if the system has no room for it.
  bool arm(void* argument) const noexcept;

 private:
  std::optional<std::uint64_t> key_;
  void (*on_exit_)(void*);
};

std::int64_t process_id() noexcept;
/// True after pthread_exit in main: the process then lives for as long as any other thread does.
bool main_thread_has_ended();
/// True if, besides that, no other thread than the caller is left.
bool is_last_thread();

}  // namespace joules::os
