#include "manual/manual.hpp"
#include "text/strings.hpp"

namespace joules::manual {
namespace {

std::string zsh_word(std::string_view text) {
  std::string word = " \\\n      '";
  for (const char c : text) word += c == '\'' ? R"('\'')" : std::string(1, c);
  return word + "'";
}

std::string zsh_values(const cli::Flag& flag) {
  const Value value = value_of(flag);
  if (value == Value::none) return "";
  std::string action = " ";
  if (value == Value::file) action = "_files";
  if (value == Value::folder) action = "_files -/";
  if (value == Value::choice) action = "(" + choices_of(flag) + ")";
  std::string values;
  for (int index = 0; index < flag.value_count; ++index)
    values += ":" + escaped(flag.value_name, ":") + ":" + action;
  return values;
}

std::string zsh_case(const cli::Command& command) {
  const cli::Operands& operands = command.operands;
  std::string arguments = operands.is_command_line ? "_arguments -S -A '-*'" : "_arguments -S";
  for (const cli::Flag& flag : command.flags) {
    for (const std::string_view name : text::split(flag.names, ','))
      arguments +=
          zsh_word("*" + std::string(name) + "[" + escaped(flag.help, "[]\\") + "]" + zsh_values(flag));
  }
  if (!operands.name.empty())
    arguments += zsh_word(operands.is_command_line ? "*:::command:_normal" : "*:file:_files");
  return "  " + command.name + ")\n    " + arguments + " ;;\n";
}

}  // namespace

std::string zsh_completion(const Commands& commands) {
  std::string names;
  std::string cases;
  for (const cli::Command& command : commands) {
    names += zsh_word(command.name + ":" + command.summary);
    cases += zsh_case(command);
  }
  return "#compdef joules\n\nif ((CURRENT == 2)); then\n  local -a names=(" + names +
         ")\n  _describe command names\n  return\nfi\n\nshift words\n((CURRENT -= 1))\ncase $words[1] in\n" +
         cases + "esac\n";
}

}  // namespace joules::manual
