#include <fcntl.h>
#include <grp.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "process/child.hpp"
#include "text/strings.hpp"

extern "C" char** environ;  // macOS declares it nowhere

namespace joules::process {
namespace {

std::vector<std::string> merged_environment(const Launch& launch) {
  std::map<std::string, std::string> changes = launch.environment;
  if (launch.user) changes.insert(launch.user->environment.begin(), launch.user->environment.end());
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!changes.contains(std::string(text::split(*entry, '=').front()))) entries.emplace_back(*entry);
  }
  for (const auto& [name, value] : changes) entries.push_back(name + "=" + value);
  return entries;
}

std::vector<char*> pointers_to(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& string : strings) pointers.push_back(string.data());
  pointers.push_back(nullptr);
  return pointers;
}

bool become(const User& user) {
  return ::setgroups(static_cast<int>(user.groups.size()), user.groups.data()) == 0 &&
         ::setgid(user.groups.front()) == 0 && ::setuid(user.id) == 0;
}

// Only async-signal-safe calls are allowed here, because the parent has other threads.
[[noreturn]] void exec_when_released(const Launch& launch, int channel, char** arguments,
                                     char** environment) {
  SignalScope::restore_in_child();
  char go = 0;
  if (::read(channel, &go, 1) != 1) ::_exit(own_failure_status);
  if (launch.input >= 0) ::dup2(launch.input, STDIN_FILENO);
  if (launch.output >= 0) ::dup2(launch.output, STDOUT_FILENO);
  if (launch.error >= 0) ::dup2(launch.error, STDERR_FILENO);
  environ = environment;
  if (!launch.user || become(*launch.user)) ::execvp(arguments[0], arguments);
  const int error = errno;
  [[maybe_unused]] const ssize_t written = ::write(channel, &error, sizeof error);
  ::_exit(127);
}

double to_seconds(const timeval& time) {
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) * 1e-6;
}

}  // namespace

Child::Child(const Launch& launch) : program_(launch.arguments.at(0)) {
  std::vector<std::string> arguments = launch.arguments;
  std::vector<std::string> environment = merged_environment(launch);
  std::vector<char*> argument_pointers = pointers_to(arguments);
  std::vector<char*> environment_pointers = pointers_to(environment);

  std::array<int, 2> ends = {-1, -1};
  const bool connected = ::socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) == 0;
  if (connected) {
    for (const int end : ends) ::fcntl(end, F_SETFD, FD_CLOEXEC);
  }
  channel_ = os::File(ends[0]);
  const os::File child_end(ends[1]);
  pid_ = connected ? ::fork() : -1;
  if (pid_ < 0) throw Error("cannot start a process: " + os::describe_error(errno) + "; check `ulimit -a`");
  if (pid_ == 0) {
    ::close(ends[0]);
    exec_when_released(launch, ends[1], argument_pointers.data(), environment_pointers.data());
  }
  SignalScope::forward_to(pid_);
}

Child::~Child() {
  SignalScope::forward_to(0);
  if (!channel_) return;
  channel_ = {};
  reap(true);
}

void Child::release() {
  ::send(channel_.descriptor(), "", 1, MSG_NOSIGNAL);
  std::array<char, sizeof(int)> reply{};
  const bool failed = channel_.read(reply) == std::ssize(reply);  // a successful exec closes the channel
  channel_ = {};
  if (!failed) return;
  reap(true);
  int error = 0;
  std::memcpy(&error, reply.data(), sizeof error);
  const char* fix = error == ENOENT ? "check its name, and write ./name for a program in this folder"
                                    : "check that it is a program that this user may run";
  throw LaunchError("cannot run " + text::quoted(program_) + ": " + os::describe_error(error) + "; " + fix,
                    error == ENOENT ? 127 : 126);
}

std::optional<ChildEnd> Child::wait_until(std::int64_t deadline_ns) {
  if (!end_) SignalScope::sleep_until(deadline_ns);
  return reap(false);
}

ChildEnd Child::wait() { return reap(true).value_or(ChildEnd{.exit_status = own_failure_status}); }

std::optional<ChildEnd> Child::reap(bool block) {
  if (!end_) end_ = reap_process(pid_, block);
  if (end_) SignalScope::forward_to(0);
  return end_;
}

std::vector<std::string> default_shell() { return {"/bin/sh", "-c"}; }

std::vector<std::string> desktop_opener() {
  return {os::is_directory("/System/Library/CoreServices") ? "open" : "xdg-open"};
}

std::optional<ChildEnd> reap_process(int pid, bool block) {
  siginfo_t end{};
  if (::waitid(P_PID, pid, &end, WEXITED | WNOWAIT | (block ? 0 : WNOHANG)) != 0 || end.si_pid != pid)
    return std::nullopt;
  const double own_cpu_seconds = read_own_cpu_seconds(pid);
  int status = 0;
  rusage usage{};
  if (::wait4(pid, &status, block ? 0 : WNOHANG, &usage) != pid) return std::nullopt;
  return ChildEnd{WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status),
                  to_seconds(usage.ru_utime) + to_seconds(usage.ru_stime), WIFSIGNALED(status),
                  own_cpu_seconds};
}

}  // namespace joules::process
