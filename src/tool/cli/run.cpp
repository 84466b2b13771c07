#include "cli/flags.hpp"

namespace joules::cli {

Command run_command() {
  const auto flags = std::make_shared<workflow::RunRequest>();
  Command command{.name = "run",
                  .summary = "Measure the energy of one command, like `time`",
                  .examples =
                      "Examples:\n  joules run --baseline -- make -j8\n  joules run --pid 1234 --work 100000 "
                      "-- ./load-generator",
                  .operands = {"COMMAND", "The program and its arguments", &flags->command, true},
                  .run = [flags] {
                    check_driver(flags->measure, flags->command);
                    return workflow::execute(*flags);
                  }};
  command.flags.push_back(text_flag(
      "-o,--output", "DIR", "Save the readings over time in a new folder inside DIR, for `joules report`",
      flags->parent_folder));
  command.flags.push_back(switch_flag("-q,--quiet", "Print only warnings and errors", flags->is_quiet));
  command.flags.push_back(pid_flag("-p,--pid", flags->measure));
  add_measure_flags(command.flags, flags->measure);
  command.flags.push_back(export_json_flag(flags->json_path));
  command.flags.push_back(output_flag("--export-csv", "Write the result as a CSV row", flags->csv_path));
  command.flags.push_back(
      output_flag("--timeline", "Write the power of each domain (CPU package, DRAM, GPU) over time as CSV",
                  flags->timeline_path));
  return command;
}

}  // namespace joules::cli
