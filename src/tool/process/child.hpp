#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "joules/joules.hpp"
#include "os/file.hpp"
#include "process/signals.hpp"
#include "process/user.hpp"

namespace joules::process {

struct Launch {
  std::vector<std::string> arguments;
  /// These variables are set on top of Joules' own environment.
  std::map<std::string, std::string> environment;
  /// Descriptors for the command's standard streams; -1 leaves Joules' own.
  int input = -1;
  int output = -1;
  int error = -1;
  /// Who runs the command, if not the user that Joules runs as.
  std::optional<User> user;
};

/// The exit status that says that Joules failed, rather than the command.
inline constexpr int own_failure_status = 125;

/// The command could not be started: exit_status is 127 if it was not found, else 126.
class LaunchError : public Error {
 public:
  LaunchError(const std::string& message, int status) : Error(message), exit_status(status) {}
  int exit_status;
};

struct ChildEnd {
  /// 128 + N after signal N. On Windows, any 32 bits.
  int exit_status = 0;
  /// The time includes that of the children that it waited for.
  double cpu_seconds = 0;
  bool was_killed = false;
  /// Without those children's. 0 where the system does not say.
  double own_cpu_seconds = 0;
};

/// The words that make this system's shell run the command line after them.
std::vector<std::string> default_shell();
/// The words that open the file after them as a double click would.
std::vector<std::string> desktop_opener();

/// The CPU time of a process that has ended, and is not yet reaped; 0 if it is not known. POSIX only.
double read_own_cpu_seconds(int pid);

/// Nothing if that child of ours still runs. POSIX only.
std::optional<ChildEnd> reap_process(int pid, bool block);

/// A command whose process is made at once, and held until the instruments are ready.
class Child {
 public:
  /// Throws Error, or LaunchError.
  explicit Child(const Launch& launch);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  /// A child that was never released ends without running the command. A released one runs on.
  ~Child();

  int pid() const { return pid_; }
  /// Throws LaunchError.
  void release();
  /// Returns when the command has ended, or else at the deadline, or earlier.
  std::optional<ChildEnd> wait_until(std::int64_t deadline_ns);
  ChildEnd wait();

 private:
  std::optional<ChildEnd> reap(bool block);

  SignalScope signals_;
  std::string program_;
  /// What releases it: a socket, or on Windows its thread.
  os::File channel_;
  /// Windows only.
  os::File process_;
  int pid_ = 0;
  std::optional<ChildEnd> end_;
};

}  // namespace joules::process
