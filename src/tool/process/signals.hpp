#pragma once

#include <cstdint>

namespace joules::process {

/// While one of these lives, SIGINT, SIGQUIT, SIGTERM and SIGHUP do not end Joules: they are noted, and
/// passed on to the measured command, so that its results can still be written. They may nest. For the main
/// thread only. On Windows, Ctrl-C and Ctrl-Break count as SIGINT, and the closing of the console as SIGTERM.
class SignalScope {
 public:
  SignalScope();
  SignalScope(const SignalScope&) = delete;
  SignalScope& operator=(const SignalScope&) = delete;
  ~SignalScope();

  /// The latest of these signals that arrived, or 0.
  static int received();
  /// 0 for nobody. POSIX only.
  static void forward_to(int pid);
  /// Sleeps until that time on the monotonic clock, a signal or a child's end. False if only the time has
  /// passed. On Windows, `descriptor` is the handle of the child to wait for.
  static bool sleep_until(std::int64_t deadline_ns, int descriptor = -1);
  /// Between fork and exec: gives the command the dispositions that Joules itself was started with.
  static void restore_in_child() noexcept;
};

}  // namespace joules::process
