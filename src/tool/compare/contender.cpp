#include "compare/contender.hpp"

#include <algorithm>
#include <cmath>

#include "joules/joules.hpp"
#include "text/command_line.hpp"
#include "text/number.hpp"
#include "text/strings.hpp"

namespace joules::compare {
namespace {

using Values = std::map<std::string, std::string>;

constexpr std::size_t most_contenders = 1000;

void check_count(double count) {
  if (count <= most_contenders) return;
  throw Error("the parameters give more than " + std::to_string(most_contenders) +
              " commands; use fewer values or a larger step");
}

int decimals_of(double value) {
  int decimals = 0;
  while (decimals < 15 && text::parse_double(text::fixed(value, decimals)) != value) ++decimals;
  return decimals;
}

// In one pass, so that a value is never taken for a placeholder.
std::string substitute(std::string_view pattern, const Values& values) {
  std::string out;
  while (!pattern.empty()) {
    const std::size_t close = pattern.front() == '{' ? pattern.find('}') : std::string_view::npos;
    const auto value = close == std::string_view::npos
                           ? values.end()
                           : values.find(std::string(pattern.substr(1, close - 1)));
    out += value == values.end() ? pattern.substr(0, 1) : value->second;
    pattern.remove_prefix(value == values.end() ? 1 : close + 1);
  }
  return out;
}

void check_parameter(const Parameter& parameter, const ContenderTemplates& templates) {
  const std::string placeholder = "{" + parameter.name + "}";
  for (const auto* patterns : {&templates.commands, &templates.setups, &templates.prepares}) {
    if (text::contains(text::join(*patterns, "\n"), placeholder)) return;
  }
  throw Error("no command uses the parameter " + text::quoted(parameter.name) + "; write " +
              text::quoted(placeholder) + " where its value belongs");
}

std::vector<Values> combine(const ContenderTemplates& templates) {
  std::vector<Values> combinations(1);
  for (const Parameter& parameter : templates.parameters) {
    check_parameter(parameter, templates);
    if (combinations[0].contains(parameter.name))
      throw Error("the parameter " + text::quoted(parameter.name) + " is given twice; join its values");
    check_count(
        static_cast<double>(combinations.size() * parameter.values.size() * templates.commands.size()));
    std::vector<Values> longer;
    for (const Values& combination : combinations) {
      for (const std::string& value : parameter.values)
        longer.emplace_back(combination)[parameter.name] = value;
    }
    combinations = std::move(longer);
  }
  return combinations;
}

// Each group of a study needs the reference once.
std::vector<Values> combine_within(const ContenderTemplates& templates,
                                   const std::vector<std::string>& within) {
  std::vector<Values> combinations;
  for (Values values : combine(templates)) {
    std::erase_if(values, [&](const auto& entry) {
      return std::count(within.begin(), within.end(), entry.first) == 0;
    });
    if (std::count(combinations.begin(), combinations.end(), values) == 0) combinations.push_back(values);
  }
  return combinations;
}

// With the values that the pattern does not show.
std::string full_name(const Contender& contender, const std::string& pattern) {
  std::vector<std::string> unseen;
  for (const auto& [name, value] : contender.parameters) {
    if (!text::contains(pattern, "{" + name + "}")) unseen.push_back(name + " = " + value);
  }
  return substitute(pattern, contender.parameters) +
         (unseen.empty() ? "" : " (" + text::join(unseen, ", ") + ")");
}

// Names go to the commands in turn. The reference, and commands for which none is left, keep their own.
std::vector<std::string> pad_names(const ContenderTemplates& templates, std::size_t contender_count) {
  std::vector<std::string> names = templates.names;
  names.resize(std::max(names.size(), templates.commands.size()));
  const bool skips_reference =
      names.size() == templates.commands.size() || names.size() + 1 == contender_count;
  if (!templates.reference.empty() && skips_reference) names.insert(names.begin(), "");
  return names;
}

// With interleaved runs, the last setup would decide what both of them measure.
void check_setups(const std::vector<Contender>& contenders) {
  std::map<std::pair<std::string, std::string>, std::string> setups;
  for (const Contender& contender : contenders) {
    if (setups.try_emplace({contender.command, contender.prepare}, contender.setup).first->second ==
        contender.setup)
      continue;
    throw Error(text::quoted(contender.command) +
                " is to be compared with itself after different setups, but every setup comes before the "
                "first run; use --prepare, or let each setup build a program of its own");
  }
}

}  // namespace

Parameter list_parameter(const std::string& name, const std::string& values) {
  Parameter parameter{name, {""}};
  for (std::size_t at = 0; at < values.size(); ++at) {
    if (values[at] == ',') {
      parameter.values.emplace_back();
      continue;
    }
    if (values[at] == '\\' && (values[at + 1] == ',' || values[at + 1] == '\\')) ++at;
    parameter.values.back() += values[at];
  }
  return parameter;
}

Parameter scan_parameter(const std::string& name, const std::string& min, const std::string& max,
                         const std::string& step) {
  const auto first = text::parse_typed_double(min);
  const auto last = text::parse_typed_double(max);
  const auto stride = text::parse_typed_double(step);
  if (!first || !last || !stride || *first > *last || *stride <= 0) {
    throw Error("cannot scan from " + text::quoted(min) + " to " + text::quoted(max) + " in steps of " +
                text::quoted(step) + "; give rising numbers and a step above 0, as in -P threads 1 8");
  }
  const double count = std::floor((*last - *first) / *stride + 1e-9) + 1;
  check_count(count);
  Parameter parameter{name};
  const int decimals = std::max(decimals_of(*first), decimals_of(*stride));
  for (int index = 0; index < static_cast<int>(count); ++index)
    parameter.values.push_back(text::fixed(*first + index * *stride, decimals));
  return parameter;
}

std::vector<Contender> expand_contenders(const ContenderTemplates& templates,
                                         const std::vector<std::string>& within) {
  std::vector<std::string> patterns = templates.commands;
  std::vector<std::pair<std::size_t, Values>> entries;
  if (!templates.reference.empty()) {
    patterns.insert(patterns.begin(), templates.reference);
    for (const Values& values : combine_within(templates, within)) entries.emplace_back(0, values);
  }
  for (const Values& values : combine(templates)) {
    for (std::size_t index = patterns.size() - templates.commands.size(); index < patterns.size(); ++index)
      entries.emplace_back(index, values);
  }
  if (entries.size() < 2)
    throw Error(
        "a comparison needs two commands, each in quotes; try `joules compare './old 10' './new 10'`");

  const std::vector<std::string> name_patterns = pad_names(templates, entries.size());
  std::vector<Contender> contenders;
  std::vector<std::string> names;
  for (const auto& entry : entries) {
    const auto choose = [&](const std::vector<std::string>& given, const char* flag) -> std::string {
      if (given.empty()) return "";
      if (given.size() == entries.size()) return given[contenders.size()];
      if (given.size() == patterns.size()) return given[entry.first];
      if (given.size() == 1) return given[0];
      throw Error(std::string(flag) + " is given " + std::to_string(given.size()) + " times for " +
                  std::to_string(entries.size()) + " commands; give it once, or once for each");
    };
    const auto pick = [&](const std::vector<std::string>& given, const char* flag) {
      return substitute(choose(given, flag), entry.second);
    };
    Contender contender{.command = substitute(patterns[entry.first], entry.second),
                        .parameters = entry.second,
                        .setup = pick(templates.setups, "--setup"),
                        .prepare = pick(templates.prepares, "--prepare"),
                        .conclude = pick(templates.concludes, "--conclude"),
                        .cleanup = pick(templates.cleanups, "--cleanup"),
                        .output = pick(templates.outputs, "--output")};
    if (text::trim(contender.command).empty())
      throw Error("a command is empty; is a variable in it not set?");
    const std::string name = pick(name_patterns, "--command-name");
    contender.side = name.empty() ? patterns[entry.first] : choose(name_patterns, "--command-name");
    const bool is_named_alone = !name.empty() && (within.empty() || name_patterns.size() == entries.size());
    contender.name = distinct_name(is_named_alone ? name : full_name(contender, contender.side), names);
    contenders.push_back(std::move(contender));
  }
  check_count(static_cast<double>(contenders.size()));
  check_setups(contenders);
  return contenders;
}

std::vector<std::string> split_command(const std::string& command) {
  const auto [words, has_open_quote] = text::split_words(command);
  if (has_open_quote) throw Error("a quote is left open in " + text::quoted(command) + "; close it");
  if (words.empty()) throw Error("a command is empty; name a program");
  return words;
}

std::vector<std::string> shell_named(const std::string& command) {
  std::vector<std::string> words = split_command(command);
  const std::string name = text::to_lower(text::base_name(words[0]));
  if (name == "cmd" || name == "cmd.exe") {
    words.insert(words.end(), {"/s", "/c"});
  } else {
    words.emplace_back("-c");
  }
  return words;
}

std::string distinct_name(const std::string& name, std::vector<std::string>& taken) {
  std::string distinct = name;
  for (int copy = 2; std::count(taken.begin(), taken.end(), distinct) > 0; ++copy)
    distinct = name + " (" + std::to_string(copy) + ")";
  return taken.emplace_back(std::move(distinct));
}

}  // namespace joules::compare
