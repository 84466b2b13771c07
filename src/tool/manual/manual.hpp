// The man page and the shells' completions, made from the commands' tables of flags.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/command.hpp"

namespace joules::manual {

using Commands = std::vector<cli::Command>;

std::string man_page(const Commands& commands);
std::string bash_completion(const Commands& commands);
std::string zsh_completion(const Commands& commands);
std::string fish_completion(const Commands& commands);

/// What a shell can offer for a flag, by its placeholder.
enum class Value { none, file, folder, choice, text };
Value value_of(const cli::Flag& flag);
/// Separated by spaces.
std::string choices_of(const cli::Flag& flag);

/// Puts a backslash before each of the `special` characters.
std::string escaped(std::string_view text, std::string_view special);

}  // namespace joules::manual
