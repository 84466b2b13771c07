#include "manual/manual.hpp"
#include "text/strings.hpp"

namespace joules::manual {
namespace {

constexpr std::string_view fish_functions = R"(function __joules_takes_flags_of
    set -l words (commandline -opc)
    test "$words[2]" = $argv[1]; and not contains -- -- $words
end

function __joules_complete_command
    set -l words (commandline -opc)
    set -l dashes (contains -i -- -- $words); or return
    complete -C (string join -- ' ' (string escape -- $words[(math $dashes + 1)..]) (commandline -ct) | string collect)
end

)";

std::string fish_word(std::string_view text) { return "'" + escaped(text, "'\\") + "'"; }

std::string fish_values(const cli::Flag& flag) {
  switch (value_of(flag)) {
    case Value::none:
      return "";
    case Value::file:
      return " -rF";
    case Value::folder:
      return " -xa '(__fish_complete_directories)'";
    case Value::choice:
      return " -xa " + fish_word(choices_of(flag));
    default:
      return " -x";
  }
}

}  // namespace

std::string fish_completion(const Commands& commands) {
  std::string script(fish_functions);
  for (const cli::Command& command : commands) {
    script += "complete -c joules -n __fish_use_subcommand -fa " + command.name + " -d " +
              fish_word(command.summary) + "\n";
    if (command.operands.is_command_line)
      script += "complete -c joules -n '__fish_seen_subcommand_from " + command.name +
                "' -a '(__joules_complete_command)'\n";
    for (const cli::Flag& flag : command.flags) {
      script += "complete -c joules -n '__joules_takes_flags_of " + command.name + "'";
      for (const std::string_view name : text::split(flag.names, ','))
        script += name.starts_with("--") ? " -l " + std::string(name.substr(2))
                                         : " -s " + std::string(name.substr(1));
      script += fish_values(flag) + " -d " + fish_word(flag.help) + "\n";
    }
  }
  return script;
}

}  // namespace joules::manual
