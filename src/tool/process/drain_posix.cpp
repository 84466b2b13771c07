#include <fcntl.h>

#include <array>

#include "os/posix.hpp"
#include "process/child.hpp"
#include "process/drain.hpp"

namespace joules::process {

std::pair<os::File, os::File> Drain::open_pipe() {
  std::array<int, 2> ends = {-1, -1};
  if (os::posix::open_pipe(ends)) {
    // The command and `cat` expect a pipe that blocks.
    for (const int end : ends) ::fcntl(end, F_SETFL, 0);
  }
  return {os::File(ends[0]), os::File(ends[1])};
}

void Drain::bequeath(const os::File& read_end) {
  const os::File nowhere(::open("/dev/null", O_WRONLY | O_CLOEXEC));
  try {
    // Ctrl-C and a closed terminal must not end it, as they may not end the writer either.
    Child({.arguments = {"/bin/sh", "-c", "trap '' INT QUIT HUP; cd /; exec cat"},
           .input = read_end.descriptor(),
           .output = nowhere.descriptor(),
           .error = nowhere.descriptor()})
        .release();
  } catch (const Error&) {
    return;  // The thread still reads for as long as Joules runs.
  }
}

}  // namespace joules::process
