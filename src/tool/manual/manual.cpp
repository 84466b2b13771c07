#include "manual/manual.hpp"

#include <algorithm>

#include "text/strings.hpp"

namespace joules::manual {

Value value_of(const cli::Flag& flag) {
  if (flag.value_name.empty()) return Value::none;
  if (flag.value_name == "FILE" || flag.value_name == "PATH") return Value::file;
  if (flag.value_name == "DIR") return Value::folder;
  return text::contains(flag.value_name, "|") ? Value::choice : Value::text;
}

std::string choices_of(const cli::Flag& flag) {
  std::string choices = flag.value_name;
  std::replace(choices.begin(), choices.end(), '|', ' ');
  return choices;
}

std::string escaped(std::string_view text, std::string_view special) {
  std::string result;
  for (const char c : text) {
    if (special.find(c) != std::string_view::npos) result += '\\';
    result += c;
  }
  return result;
}

}  // namespace joules::manual
