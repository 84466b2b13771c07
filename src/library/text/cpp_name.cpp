#include "text/cpp_name.hpp"

#include <utility>

#include "text/encoding.hpp"
#include "text/strings.hpp"

namespace joules::text {
namespace {

constexpr std::string_view anonymous_namespace = "(anonymous namespace)::";
constexpr std::string_view openers = "<([{";
constexpr std::string_view closers = ">)]}";

bool is_word_character(char c) { return is_letter_or_digit(c) || c == '_'; }

// The length of "operator<<" or the like at this place, or 0.
std::size_t operator_length(std::string_view name, std::size_t at) {
  constexpr std::string_view word = "operator";
  const std::string_view rest = name.substr(at);
  if (!rest.starts_with(word) || (at > 0 && is_word_character(name[at - 1]))) return 0;
  const std::string_view symbol = rest.substr(word.size());
  if (symbol.empty() || is_word_character(symbol.front())) return 0;
  if (symbol.starts_with("()") || symbol.starts_with("[]")) return word.size() + 2;
  for (const std::string_view angled : {"<=>", "<<=", ">>=", "->*", "<<", ">>", "<=", ">=", "->", "<", ">"}) {
    if (symbol.starts_with(angled)) return word.size() + angled.size();
  }
  return word.size();
}

// The place after the bracket that closes the one at `at`. Inside parentheses, < and > may be comparisons.
std::size_t skip_brackets(std::string_view name, std::size_t at) {
  std::string expected;
  std::size_t open_parentheses = 0;
  do {
    const char c = name[at];
    if (const std::size_t length = operator_length(name, at)) {
      at += length - 1;
    } else if (name.substr(at).starts_with("-> ")) {
      ++at;
    } else if (const std::size_t kind = openers.find(c);
               kind != std::string_view::npos && (c != '<' || open_parentheses == 0)) {
      expected += closers[kind];
      open_parentheses += c == '(' ? 1 : 0;
    } else if (expected.ends_with(c)) {
      expected.pop_back();
      open_parentheses -= c == ')' ? 1 : 0;
    }
  } while (++at < name.size() && !expected.empty());
  return at;
}

std::string collapse(std::string_view name, char opener) {
  std::string out;
  for (std::size_t at = 0; at < name.size();) {
    std::size_t end = at + std::max<std::size_t>(1, operator_length(name, at));
    // A method of Rust begins with its type in brackets.
    const bool opens = name[at] == opener && at > 0;
    if (opens) end = skip_brackets(name, at);
    const bool is_worth_it = opens && end - at > 8;
    out += is_worth_it ? std::string{opener} + "…" + closers[openers.find(opener)]
                       : std::string(name.substr(at, end - at));
    at = end;
  }
  return out;
}

}  // namespace

std::string_view qualified_name(std::string_view name) {
  std::size_t start = 0;
  for (std::size_t at = 0; at < name.size() && operator_length(name, at) == 0;) {
    // A returned pointer to a function, or reference to an array, is written round the name.
    if (name.substr(at).starts_with("(*") || name.substr(at).starts_with("(&")) {
      start = at = std::min(name.size(), name.find_first_not_of("*&", at + 1));
      continue;
    }
    const bool is_parameter_list = name[at] == '(' && !name.substr(at).starts_with(anonymous_namespace) &&
                                   !name.substr(0, at).ends_with("decltype ");
    // A remark in brackets, such as a function's file, comes after the name.
    if (is_parameter_list || name.substr(at).starts_with(" [")) break;
    if (name[at] == ' ') start = at + 1;
    at = openers.find(name[at]) != std::string_view::npos ? skip_brackets(name, at) : at + 1;
  }
  // Only templates have a return type; any other space is part of the name, as in "vtable for".
  return contains(name.substr(start), "<") ? name.substr(start) : name;
}

std::string bare_name(std::string_view name) {
  name = qualified_name(name);
  std::string bare;
  for (std::size_t at = 0; at < name.size();) {
    const std::size_t length = std::max<std::size_t>(1, operator_length(name, at));
    const bool is_left_out = name[at] == '<' || name[at] == '(';
    if (!is_left_out) bare += name.substr(at, length);
    at = is_left_out ? skip_brackets(name, at) : at + length;
  }
  return bare;
}

std::vector<std::string_view> owners_of(std::string_view name) {
  if (!name.starts_with('<')) return {qualified_name(name)};
  std::string_view type = name.substr(1, skip_brackets(name, 0) - 1);
  for (std::size_t size = 0; size != type.size();) {
    size = type.size();
    for (const std::string_view mark : {"&", "*const ", "*", "mut ", "[", "dyn "})
      type.remove_prefix(type.starts_with(mark) ? mark.size() : 0);
  }
  for (std::size_t at = 0; at < type.size(); at = type[at] == '<' ? skip_brackets(type, at) : at + 1) {
    if (type.substr(at).starts_with(" as ")) return {type, type.substr(at + 4)};
  }
  return {type};
}

std::string without_lambda_numbers(std::string_view name) {
  std::string out(name);
  for (const std::string_view kind : {"{lambda", "{OpenMP region", "{OpenMP task", "{anonymous"}) {
    const std::string whole = std::exchange(out, {});
    name = whole;
    for (std::size_t at = 0; (at = name.find(kind)) != std::string_view::npos;) {
      out.append(name.substr(0, at)).append(kind).append("}");
      name.remove_prefix(skip_brackets(name, at));
    }
    out.append(name);
  }
  return out;
}

std::string without_anonymous_namespaces(std::string_view name) {
  return replace_all(name, anonymous_namespace, "");
}

bool is_special_member(std::string_view name) {
  const std::string bare = bare_name(name);
  const std::size_t last = bare.rfind("::");
  if (last == std::string::npos) return false;
  const std::string member = bare.substr(last + 2);
  return member.starts_with('~') || member == "operator=" ||
         ("::" + bare.substr(0, last)).ends_with("::" + member);
}

std::optional<std::string_view> module_of_unnamed(std::string_view name) {
  const std::size_t address = name.rfind("+0x");
  if (address == std::string_view::npos ||
      name.find_first_not_of("0123456789abcdef", address + 3) != std::string_view::npos)
    return std::nullopt;
  return name.substr(0, address);
}

std::string short_name(std::string_view name, std::size_t max_characters) {
  std::string text = printable(without_anonymous_namespaces(qualified_name(name)));
  text = replace_all(replace_all(text, "__cxx11::", ""), "[abi:cxx11]", "");
  text = replace_all(text, "std::basic_string<char, std::char_traits<char>, std::allocator<char> >",
                     "std::string");
  for (const char opener : {'<', '('}) {
    if (count_characters(text) > max_characters) text = collapse(text, opener);
  }
  return shorten(text, max_characters);
}

}  // namespace joules::text
