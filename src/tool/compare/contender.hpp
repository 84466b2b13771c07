// From command lines with {placeholders} to the commands that are compared.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace joules::compare {

struct Parameter {
  std::string name;
  std::vector<std::string> values;
};

/// `values` is separated by commas; `\,` is a comma itself. Each throws Error.
Parameter list_parameter(const std::string& name, const std::string& values);
Parameter scan_parameter(const std::string& name, const std::string& min, const std::string& max,
                         const std::string& step);

struct ContenderTemplates {
  /// Comes first, and takes only the parameters that --within names. May be empty.
  std::string reference;
  std::vector<std::string> commands;
  std::vector<Parameter> parameters;
  /// The names go to the commands in turn, or there is one for each contender.
  std::vector<std::string> names;
  /// Each is empty, or has one entry for all, or one for each command, or one for each contender.
  std::vector<std::string> setups, prepares, concludes, cleanups, outputs;
};

struct Contender {
  std::string name;
  /// Its name or its command, with the placeholders left in.
  std::string side;
  std::string command;
  std::map<std::string, std::string> parameters;
  /// Once before all runs, before and after each run, and once after all. Empty for none.
  std::string setup, prepare, conclude, cleanup;
  /// The value of --output; empty for the default.
  std::string output;
};

/// Every command with every combination of values, under distinct names. Throws Error unless there are two.
std::vector<Contender> expand_contenders(const ContenderTemplates& templates,
                                         const std::vector<std::string>& within = {});

/// Splits at white space, minding quotes and backslashes as this system does. Throws Error.
std::vector<std::string> split_command(const std::string& command);
/// The words that make that shell run the command line after them. Throws Error.
std::vector<std::string> shell_named(const std::string& command);

/// `name`, or `name (2)` and so on if that is among `taken`, to which it is added.
std::string distinct_name(const std::string& name, std::vector<std::string>& taken);

}  // namespace joules::compare
