#include <sys/ioctl.h>
#include <unistd.h>

#include "os/system.hpp"
#include "workflow/console.hpp"

namespace joules::workflow {

int terminal_columns() {
  if (::tcgetpgrp(STDERR_FILENO) != ::getpgrp() || os::environment("TERM") == "dumb") return 0;
  winsize size{};
  return ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

std::vector<std::string> utf8_arguments(int argc, const char* const* argv) { return {argv, argv + argc}; }

}  // namespace joules::workflow
