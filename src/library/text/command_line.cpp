#include "text/command_line.hpp"

#include <algorithm>

#include "text/strings.hpp"

namespace joules::text {
namespace {

bool is_shell_safe(char c) { return is_letter_or_digit(c) || contains("_-+=/.,:@%", {&c, 1}); }

std::string posix_word(const std::string& word) {
  if (!word.empty() && std::all_of(word.begin(), word.end(), is_shell_safe)) return word;
  std::string typed = "'";
  for (const char c : word) typed += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return typed + "'";
}

// Backslashes are special only before a quote. What cmd.exe would act on is put in quotes too.
std::string windows_word(const std::string& word) {
  if (!word.empty() && word.find_first_of(" \t\n\v\"&|<>^(),;") == std::string::npos) return word;
  std::string typed = "\"";
  std::size_t backslashes = 0;
  for (const char c : word) {
    if (c == '"') typed.append(backslashes + 1, '\\');
    backslashes = c == '\\' ? backslashes + 1 : 0;
    typed += c;
  }
  return typed.append(backslashes, '\\') + "\"";
}

std::string join_typed(std::vector<std::string> words, std::string (*type)(const std::string&)) {
  std::transform(words.begin(), words.end(), words.begin(), type);
  return join(words, " ");
}

}  // namespace

std::string join_posix_words(const std::vector<std::string>& words) { return join_typed(words, posix_word); }

std::string join_windows_words(const std::vector<std::string>& words) {
  return join_typed(words, windows_word);
}

CommandWords split_posix_words(std::string_view line) {
  std::vector<std::string> words;
  bool in_word = false;
  char quote = 0;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const char c = line[at];
    const bool is_gap = quote == 0 && contains(" \t\n", {&c, 1});
    if (!is_gap && !in_word) words.emplace_back();
    in_word = !is_gap;
    if (is_gap) continue;
    const bool escapes = c == '\\' && at + 1 < line.size() &&
                         (quote == 0 || (quote == '"' && contains("\"\\$`", line.substr(at + 1, 1))));
    if (c == quote) {
      quote = 0;
    } else if (quote == 0 && (c == '\'' || c == '"')) {
      quote = c;
    } else {
      words.back() += escapes ? line[++at] : c;
    }
  }
  return {std::move(words), quote != 0};
}

CommandWords split_windows_words(std::string_view line) {
  CommandWords split;
  bool in_word = false;
  std::size_t backslashes = 0;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const char c = line[at];
    const bool is_gap = !split.has_open_quote && (c == ' ' || c == '\t');
    if (!is_gap && !in_word) split.words.emplace_back();
    in_word = !is_gap;
    if (c == '"') {
      std::string& word = split.words.back();
      word.resize(word.size() - (backslashes + 1) / 2);
      if (backslashes % 2 == 1) {
        word += c;
      } else if (split.has_open_quote && line.substr(at + 1, 1) == "\"") {
        word += line[++at];
      } else {
        split.has_open_quote = !split.has_open_quote;
      }
    } else if (in_word) {
      split.words.back() += c;
    }
    backslashes = c == '\\' ? backslashes + 1 : 0;
  }
  return split;
}

}  // namespace joules::text
