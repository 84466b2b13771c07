// A command of the tool as data: its flags, its operands and what it does. Only parser.cpp knows CLI11.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace joules::cli {

struct Flag {
  /// Such as "-o,--output".
  std::string names;
  /// The placeholder of its value in the help, such as "FILE"; empty for a switch.
  std::string value_name;
  std::string help;
  /// Takes each value in order, or "" for a switch. Throws Error to say what is wrong with the value.
  std::function<void(const std::string&)> take;
  /// How many values follow the flag each time it is given.
  int value_count = 1;
};

struct Operands {
  /// Empty if the command takes none.
  std::string name;
  std::string help;
  std::vector<std::string>* values = nullptr;
  /// Everything from the first operand on is a command line to run, with flags of its own.
  bool is_command_line = false;
};

struct Command {
  std::string name;
  std::string summary;
  std::string examples;
  std::vector<Flag> flags;
  Operands operands;
  /// Returns the exit status. It owns the state that the flags and operands write to.
  std::function<int()> run;
  /// If it is set, it gets all the words of Joules' own command line.
  std::vector<std::string>* command_line = nullptr;
};

/// Parses the command line and runs the command that it names. Throws Error for bad usage.
int dispatch(const std::vector<Command>& commands, int argc, const char* const* argv);

Command run_command();
Command compare_command();
Command doctor_command();
Command profile_command();
Command report_command();
Command calibrate_command();
Command selftest_command();

inline std::vector<Command> all_commands() {
  return {run_command(),    profile_command(),   report_command(),  compare_command(),
          doctor_command(), calibrate_command(), selftest_command()};
}

}  // namespace joules::cli
