#include "symbols/generated_name.hpp"

#include <algorithm>
#include <optional>

#include "symbols/application.hpp"
#include "text/encoding.hpp"
#include "text/number.hpp"
#include "text/strings.hpp"

namespace joules::symbols {
namespace {

using Parsed = std::optional<GeneratedName>;
constexpr std::size_t nowhere = std::string_view::npos;

// py::Solver.step:/home/me/solver.py
Parsed parse_python(std::string_view entry) {
  if (!entry.starts_with("py::")) return std::nullopt;
  entry.remove_prefix(4);
  const std::string_view name = entry.substr(0, entry.find(':'));
  const std::string_view file = entry.substr(std::min(entry.size(), name.size() + 1));
  // The library writes these for named tuples and data classes.
  const bool is_written = file == "<string>" && (name == "<lambda>" || name.starts_with("__create_fn__"));
  return GeneratedName{std::string(name), std::string(file), 0, !is_python_library(file) && !is_written,
                       Language::python};
}

// Removes ":12" from the end.
std::optional<int> take_last_number(std::string_view& place) {
  const std::size_t colon = place.rfind(':');
  const auto number = colon != nowhere ? text::parse_unsigned(place.substr(colon + 1)) : std::nullopt;
  if (!number || *number > INT32_MAX) return std::nullopt;
  place = place.substr(0, colon);
  return static_cast<int>(*number);
}

// A function's name and its script's path may both hold blanks.
std::size_t blank_before_script(std::string_view rest) {
  std::size_t blank = nowhere;
  for (const std::string_view start : {" /", " file://", " node:"}) blank = std::min(blank, rest.find(start));
  return blank != nowhere ? blank : rest.rfind(' ');
}

// JS:*step /home/me/solver.js:12:5, where the signs before the name tell which compiler made the code.
Parsed parse_v8(std::string_view entry) {
  if (text::starts_with_any(entry, {"Builtin:", "BytecodeHandler:", "Stub:", "Handler:", "RegExp:"}))
    return GeneratedName{.name = std::string(entry), .language = Language::node};
  if (!text::starts_with_any(
          entry, {"JS:", "Eval:", "Script:", "Function:", "LazyCompile:", "InterpretedFunction:"}))
    return std::nullopt;
  std::string_view rest = entry.substr(entry.find(':') + 1);
  if (text::starts_with_any(rest, {"o*", "o+"})) rest.remove_prefix(1);
  rest.remove_prefix(std::min(rest.size(), rest.find_first_not_of("~^+*'")));
  const std::optional<int> column = take_last_number(rest);
  const int line = take_last_number(rest).value_or(column.value_or(0));
  const std::size_t blank = column ? blank_before_script(rest) : nowhere;
  std::string name(rest.substr(0, blank));
  std::string_view file = blank != nowhere ? rest.substr(blank + 1) : "";
  if (file.starts_with("file://")) file.remove_prefix(7);
  if (name.empty())
    name = line == 1 && column == 1 ? "{top level}" : "{anonymous at line " + std::to_string(line) + "}";
  return GeneratedName{std::move(name), std::string(file), line, !file.starts_with("node:"), Language::node};
}

// instance int32 [assembly] Space.Class::Method(int32)[OptimizedTier1]
Parsed parse_dotnet(std::string_view entry) {
  if (entry.starts_with("stub "))
    return GeneratedName{.name = std::string(entry), .language = Language::dotnet};
  const std::size_t method = entry.find("::");
  const std::size_t closing = method != nowhere ? entry.rfind("] ", method) : nowhere;
  const std::size_t opening = closing != nowhere ? entry.rfind(" [", closing) : nowhere;
  const std::size_t parameters = entry.find('(', method);
  if (opening == nowhere || parameters == nowhere) return std::nullopt;
  return GeneratedName{
      .name = text::replace_all(entry.substr(closing + 2, parameters - closing - 2), "::", "."),
      .is_application = !is_dotnet_assembly(entry.substr(opening + 2, closing - opening - 2)),
      .language = Language::dotnet};
}

// long com.example.Solver.step(int), which JoularJX calls com.example.Solver.step
Parsed parse_java(std::string_view entry) {
  if (entry == java_interpreter_name || entry.starts_with("StubRoutines"))
    return GeneratedName{.name = std::string(entry), .language = Language::java};
  const std::size_t blank = entry.find(' ');
  const std::size_t parameters = entry.find('(');
  if (!entry.ends_with(')') || blank >= parameters || parameters == nowhere) return std::nullopt;
  const std::string_view method = entry.substr(blank + 1, parameters - blank - 1);
  const std::size_t dot = method.rfind('.');
  if (dot == nowhere || text::contains(method, " ")) return std::nullopt;
  // A lambda's class has a number and an address, which differ from run to run.
  constexpr std::string_view lambda = "$$Lambda";
  std::string_view owner = method.substr(0, std::min({dot, method.find("/0x"), method.find(".0x")}));
  if (const std::size_t at = owner.find(lambda); at != nowhere) owner = owner.substr(0, at + lambda.size());
  return GeneratedName{.name = std::string(owner).append(method.substr(dot)),
                       .is_application = !is_jdk_method(method),
                       .language = Language::java};
}

}  // namespace

GeneratedName parse_generated_name(std::string_view entry, bool is_in_known_runtime) {
  const std::string text = text::printable(entry);
  for (const auto parse : {parse_python, parse_v8, parse_dotnet, parse_java}) {
    if (Parsed parsed = parse(text); parsed && !parsed->name.empty()) return std::move(*parsed);
  }
  return {.name = text, .is_application = !is_in_known_runtime};
}

}  // namespace joules::symbols
