#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "cli/command.hpp"
#include "joules/joules.hpp"
#include "process/child.hpp"
#include "text/strings.hpp"

namespace joules::cli {
namespace {

// CLI11 takes an operand such as "[ -f x ]" for a list, and strips it. A NUL, which no argument can hold,
// hides the last bracket. CLI11 wants the words last first.
std::vector<std::string> guarded_words(int argc, const char* const* argv) {
  std::vector<std::string> words;
  for (int index = argc - 1; index > 0; --index) {
    std::string& word = words.emplace_back(argv[index]);
    if (word.starts_with('[') && word.ends_with(']')) word += '\0';
  }
  return words;
}

std::string unguarded(const std::string& word) { return word.substr(0, word.find('\0')); }

void add_flag(CLI::App& app, const Flag& flag) {
  const auto take_all = [&flag](const CLI::results_t& values) {
    for (const std::string& value : values) {
      try {
        flag.take(flag.value_name.empty() ? "" : unguarded(value));
      } catch (const Error& error) {
        throw Error(std::string(text::split(flag.names, ',').back()) + ": " + error.what());
      }
    }
    return true;
  };
  if (flag.value_name.empty()) {
    app.add_flag_callback(flag.names, [take_all] { take_all({""}); }, flag.help);
    return;
  }
  app.add_option(flag.names, take_all, flag.help)
      ->option_text(flag.value_name)
      ->type_size(flag.value_count)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
      ->allow_extra_args(false);
}

const Flag* find_valued_flag(const Command& command, std::string_view name) {
  for (const Flag& flag : command.flags) {
    const auto names = text::split(flag.names, ',');
    if (!flag.value_name.empty() && std::count(names.begin(), names.end(), name) > 0) return &flag;
  }
  return nullptr;
}

// Short flags may be joined, as in -qF 100, and the first value may be joined to its flag, as in -qF100.
int count_values_after(const Command& command, std::string_view word) {
  if (const Flag* flag = find_valued_flag(command, word)) return flag->value_count;
  for (std::size_t at = 1; word.starts_with('-') && !word.starts_with("--") && at < word.size(); ++at) {
    if (const Flag* flag = find_valued_flag(command, std::string{'-', word[at]}))
      return flag->value_count - (at + 1 < word.size() ? 1 : 0);
  }
  return 0;
}

// Where the measured command's own words begin, which CLI11 must not see: after "--", or at the first word
// that is neither a flag nor a flag's value.
int find_operands(const Command& command, int argc, const char* const* argv) {
  for (int index = 2; index < argc; ++index) {
    const std::string_view word = argv[index];
    if (word == "--" || (command.operands.is_command_line && !word.starts_with('-'))) return index;
    index += count_values_after(command, word);
  }
  return argc;
}

Error not_a_command(const std::string& word) {
  constexpr std::pair<std::string_view, const char*> other_tools_words[] = {
      {"record", "`joules profile`"},
      {"stat", "`joules run`"},
      {"diff", "`joules report NEW --against OLD`, or to repeat two commands `joules compare`"},
      {"annotate", "`joules report --source FUNCTION`"}};
  for (const auto& [theirs, ours] : other_tools_words) {
    if (word == theirs) return Error(text::quoted(word) + " is not a command; here it is " + ours);
  }
  return Error(text::quoted(word) +
               " is not a command; see `joules --help`, or measure it with `joules run -- " + word + "`");
}

int parse_and_run(const std::vector<Command>& commands, int argc, const char* const* argv) {
  CLI::App app("Joules tells how much energy a program uses, and where it goes.", "joules");
  app.set_version_flag("--version", "joules " JOULES_VERSION);
  // Otherwise a folder named "run" would be taken for a second command.
  app.require_subcommand(0, 1);
  const Command* chosen = nullptr;
  for (const Command& command : commands) {
    if (argc > 1 && command.name == argv[1]) chosen = &command;
    CLI::App& parser = *app.add_subcommand(command.name, command.summary)->footer(command.examples);
    for (const Flag& flag : command.flags) add_flag(parser, flag);
    const Operands& operands = command.operands;
    if (operands.values != nullptr)
      parser.add_option(operands.name, *operands.values, operands.help)->option_text("...");
  }
  if (chosen == nullptr && argc > 1 && argv[1][0] != '-') {
    throw not_a_command(argv[1]);
  }

  const bool has_operands = chosen != nullptr && chosen->operands.values != nullptr;
  const int own_count = has_operands ? find_operands(*chosen, argc, argv) : argc;
  try {
    app.parse(guarded_words(own_count, argv));
  } catch (const CLI::Success& help_or_version) {
    return app.exit(help_or_version);
  } catch (const CLI::ParseError& error) {
    throw Error(std::string(error.what()) + "; see `joules " + (chosen != nullptr ? chosen->name + " " : "") +
                "--help`");
  }
  if (chosen == nullptr) {
    std::cerr << app.help();
    return process::own_failure_status;
  }
  if (has_operands) {
    for (std::string& operand : *chosen->operands.values) operand = unguarded(operand);
  }
  if (own_count < argc) {
    std::vector<std::string>& values = *chosen->operands.values;
    values.insert(values.end(), argv + own_count + (std::string_view(argv[own_count]) == "--" ? 1 : 0),
                  argv + argc);
  }
  if (chosen->command_line != nullptr) chosen->command_line->assign(argv, argv + argc);
  return chosen->run();
}

}  // namespace

int dispatch(const std::vector<Command>& commands, int argc, const char* const* argv) {
  if (argc < 2 || std::string_view(argv[1]) != "help") return parse_and_run(commands, argc, argv);
  const std::array words = {argv[0], argc > 2 ? argv[2] : "--help", "--help"};
  return parse_and_run(commands, argc > 2 ? 3 : 2, words.data());
}

}  // namespace joules::cli
