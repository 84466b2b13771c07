#include <sys/ioctl.h>
#include <unistd.h>

#include "os/system.hpp"
#include "workflow/console.hpp"

namespace joules::workflow {

int terminal_columns(os::Stream stream) {
  const int descriptor = stream == os::Stream::out ? STDOUT_FILENO : STDERR_FILENO;
  if (::tcgetpgrp(descriptor) != ::getpgrp() || os::environment("TERM") == "dumb") return 0;
  winsize size{};
  return ::ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

std::vector<std::string> utf8_arguments(int argc, const char* const* argv) { return {argv, argv + argc}; }

}  // namespace joules::workflow
