#include "text/command_line.hpp"
#include "text/strings.hpp"

namespace joules::text {

std::string_view base_name(std::string_view path) { return path.substr(path.find_last_of("/\\") + 1); }

std::string shell_command(const std::vector<std::string>& arguments) { return join_windows_words(arguments); }

CommandWords split_words(std::string_view line) { return split_windows_words(line); }

}  // namespace joules::text
