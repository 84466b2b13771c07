// Long names and command lines, made to fit a column and to stay apart.
#pragma once

#include <string>
#include <vector>

namespace joules::report {

inline constexpr std::size_t narrowest_name = 28;

/// What is left for a table's last column, which gets some room however narrow the terminal is.
std::size_t room_beside(std::size_t columns, std::size_t taken_columns);

/// C++ names. Those that would look alike when shortened keep the part in which they differ.
std::vector<std::string> fit_names(const std::vector<std::string>& names, std::size_t width);

/// The command lines of processes of one name. A long one keeps the arguments that tell it from the others.
std::vector<std::string> fit_arguments(const std::vector<std::vector<std::string>>& lines, std::size_t width);

/// A process's arguments after its name, which goes in place of the first or in front of it.
std::vector<std::string> named_command_line(const std::string& name, std::vector<std::string> arguments);

}  // namespace joules::report
