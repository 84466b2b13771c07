// Writes the man page and the completions into the current folder.
#include <iostream>

#include "manual/manual.hpp"
#include "os/output.hpp"

int main() try {
  using namespace joules;
  const manual::Commands commands = cli::all_commands();
  os::replace_file("joules.1", manual::man_page(commands));
  os::replace_file("joules.bash", manual::bash_completion(commands));
  os::replace_file("_joules", manual::zsh_completion(commands));
  os::replace_file("joules.fish", manual::fish_completion(commands));
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
