#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>

#include "joules/joules.hpp"
#include "os/file.hpp"
#include "os/posix.hpp"
#include "os/system.hpp"
#include "process/signals.hpp"

namespace joules::process {
namespace {

// SIGPIPE and SIGXFSZ are caught so that a failed write is an error with a message, not a silent end.
constexpr std::array handled = {SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGCHLD, SIGPIPE, SIGXFSZ};

std::array<struct sigaction, handled.size()> original_actions;
std::array<int, 2> wake_pipe = {-1, -1};
int depth = 0;
std::atomic<int> latest_signal{0};
std::atomic<int> forward_pid{0};

void on_signal(int number, siginfo_t* info, void* /*context*/) {
  if (number == SIGPIPE || number == SIGXFSZ) return;
  const int saved_errno = errno;
  if (number != SIGCHLD) {
    latest_signal = number;
    // The terminal's keys reach the command by themselves.
    const bool is_from_keyboard =
        (number == SIGINT || number == SIGQUIT) && os::posix::is_from_terminal(*info);
    const int pid = forward_pid;
    if (pid != 0 && !is_from_keyboard && info->si_pid != pid) ::kill(pid, number);
  }
  [[maybe_unused]] const ssize_t written = ::write(wake_pipe[1], "", 1);
  errno = saved_errno;
}

}  // namespace

SignalScope::SignalScope() {
  if (wake_pipe[0] < 0 && !os::posix::open_pipe(wake_pipe)) {
    throw Error("cannot create a pipe: " + os::describe_error(errno) + "; raise `ulimit -n`");
  }
  if (depth++ > 0) return;
  latest_signal = 0;
  struct sigaction action{};
  action.sa_sigaction = on_signal;
  action.sa_flags = SA_SIGINFO | SA_RESTART | SA_NOCLDSTOP;
  for (std::size_t i = 0; i < handled.size(); ++i) {
    ::sigaction(handled[i], nullptr, &original_actions[i]);
    // What nohup ignores stays ignored, but with SIGCHLD ignored there would be no exit status.
    if (original_actions[i].sa_handler != SIG_IGN || handled[i] == SIGCHLD)
      ::sigaction(handled[i], &action, nullptr);
  }
}

SignalScope::~SignalScope() {
  if (--depth == 0) restore_in_child();
}

int SignalScope::received() { return latest_signal; }

void SignalScope::forward_to(int pid) { forward_pid = pid; }

bool SignalScope::sleep_until(std::int64_t deadline_ns, int /*descriptor*/) {
  const std::int64_t left_ns = std::max<std::int64_t>(0, deadline_ns - os::monotonic_ns());
  std::array<pollfd, 1> watched = {{{wake_pipe[0], POLLIN, 0}}};
  if (os::posix::poll_for(watched, left_ns) == 0) return false;
  std::array<char, 64> drained;
  [[maybe_unused]] const ssize_t count = ::read(wake_pipe[0], drained.data(), drained.size());
  return true;
}

void SignalScope::restore_in_child() noexcept {
  for (std::size_t i = 0; i < handled.size(); ++i) ::sigaction(handled[i], &original_actions[i], nullptr);
}

}  // namespace joules::process
