#include "cli/command.hpp"

namespace joules::cli {

std::vector<Command> all_commands() {
  return {run_command(),     profile_command(), report_command(),
          compare_command(), doctor_command(),  calibrate_command()};
}

}  // namespace joules::cli
