#include "manual/manual.hpp"
#include "text/strings.hpp"

namespace joules::manual {
namespace {

// The tables come before this. `offer` holds compgen's arguments, and `count` the words that follow a flag.
constexpr std::string_view bash_function = R"sh(
_joules() {
  local word=${COMP_WORDS[COMP_CWORD]} command=${COMP_WORDS[1]} flags='' runs_command='' index count offer=(-f)
  [[ $word != = ]] || word=''
  _joules_command
  for ((index = 2; index < COMP_CWORD; index += 1 + count)); do
    if [[ -n $runs_command && (${COMP_WORDS[index]} == -- || ${COMP_WORDS[index]} != -*) ]]; then
      [[ ${COMP_WORDS[index]} != -- ]] || ((index += 1))
      if declare -F _command_offset >/dev/null; then
        _command_offset $index
        return
      fi
      ((index < COMP_CWORD)) && offer=(-f) || offer=(-c)
      break
    fi
    _joules_flag "${COMP_WORDS[index]}"
    [[ ${COMP_WORDS[index + 1]} != = ]] || ((count += 1))
    ((index + count < COMP_CWORD)) || break
    offer=(-f)
  done
  if ((COMP_CWORD == 1)); then
    offer=(-W "$_joules_commands --help --version")
  elif ((index == COMP_CWORD)) && [[ $word == -* ]]; then
    offer=(-W "$flags --help")
  elif ((index == COMP_CWORD)) && [[ -n $runs_command ]]; then
    offer=(-c)
  fi
  mapfile -t COMPREPLY < <(compgen "${offer[@]}" -- "$word")
}
complete -o filenames -F _joules joules
)sh";

std::string bash_offer(const cli::Flag& flag) {
  const Value value = value_of(flag);
  if (value == Value::file) return "-f";
  if (value == Value::folder) return "-d";
  return "-W '" + (value == Value::choice ? choices_of(flag) : "") + "'";
}

}  // namespace

std::string bash_completion(const Commands& commands) {
  std::string names;
  std::string command_cases;
  std::string flag_cases;
  for (const cli::Command& command : commands) {
    names += (names.empty() ? "" : " ") + command.name;
    command_cases += "    " + command.name + ") flags='";
    for (const cli::Flag& flag : command.flags) {
      for (const std::string_view name : text::split(flag.names, ',')) {
        command_cases += std::string(name) + " ";
        if (value_of(flag) == Value::none) continue;
        flag_cases += "    '" + command.name + " " + std::string(name) +
                      "') count=" + std::to_string(flag.value_count) + " offer=(" + bash_offer(flag) +
                      ") ;;\n";
      }
    }
    command_cases += command.operands.is_command_line ? "' runs_command=1 ;;\n" : "' ;;\n";
  }
  return "# shellcheck shell=bash\n_joules_commands='" + names +
         "'\n\n_joules_command() {\n  case $command in\n" + command_cases +
         "  esac\n}\n\n_joules_flag() {\n  case \"$command $1\" in\n" + flag_cases +
         "    *) count=0 ;;\n  esac\n}\n" + std::string(bash_function);
}

}  // namespace joules::manual
