// Words to a command line and back, by the rules of a POSIX shell and of Windows' C runtime.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace joules::text {

struct CommandWords {
  std::vector<std::string> words;
  bool has_open_quote = false;
};

std::string join_posix_words(const std::vector<std::string>& words);
/// Minds quotes and backslashes, and expands nothing.
CommandWords split_posix_words(std::string_view line);

std::string join_windows_words(const std::vector<std::string>& words);
CommandWords split_windows_words(std::string_view line);

/// Splits by the rules of this system.
CommandWords split_words(std::string_view line);

}  // namespace joules::text
