#include "report/terminal/names.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <span>

#include "text/cpp_name.hpp"
#include "text/encoding.hpp"
#include "text/strings.hpp"

namespace joules::report {
namespace {

// Even where there is room, a longer command line would bury the file that it names.
constexpr std::size_t longest_whole_command_line = 100;

std::size_t common_bytes(std::string_view a, std::string_view b) {
  return std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first - a.begin();
}

// The start of the name, and then the word in which it leaves the others.
std::string around_difference(const std::string& name, std::size_t differs_at, std::size_t width) {
  const std::size_t word = differs_at > 0 ? name.find_last_of(" ,:<(", differs_at - 1) + 1 : 0;
  std::size_t from = std::max(word, differs_at - std::min(differs_at, width / 4));
  while (from > word && (static_cast<unsigned char>(name[from]) & 0xC0U) == 0x80U) --from;
  const std::string tail = name.substr(from);
  const std::size_t opener = name.find_first_of("<(");
  const std::string start = name.substr(0, opener < from ? opener + 1 : from);
  const std::size_t tail_width = std::min(text::count_characters(tail), width / 2);
  std::string head = text::shorten(start, width - tail_width - 1);
  if (head.size() < from && !head.ends_with("…")) head += "…";
  return text::shorten(head + tail, width);
}

bool is_source_file(std::string_view word) {
  constexpr std::array endings = {".c",   ".cc", ".cpp", ".cxx", ".c++", ".cu",
                                  ".hip", ".m",  ".mm",  ".f",   ".f90", ".rs"};
  const std::string lower = text::to_lower(word);
  return !word.starts_with('-') && std::any_of(endings.begin(), endings.end(),
                                               [&](const char* ending) { return lower.ends_with(ending); });
}

// A compiler's source file, or else the arguments that are no options and that few of the other lines have.
std::vector<std::string> telling_words(const std::vector<std::string>& line, std::size_t line_count,
                                       const std::map<std::string_view, std::size_t>& lines_with) {
  std::vector<std::string> words;
  for (const std::string& word : std::span(line).subspan(std::min<std::size_t>(line.size(), 1))) {
    if (!word.starts_with('-') && (line_count == 1 || 2 * lines_with.at(word) <= line_count))
      words.push_back(word);
  }
  if (const auto source = std::find_if(words.begin(), words.end(), is_source_file); source != words.end())
    return {*source};
  std::stable_sort(words.begin(), words.end(), [&](const std::string& a, const std::string& b) {
    return lines_with.at(a) < lines_with.at(b);
  });
  return words;
}

}  // namespace

std::size_t room_beside(std::size_t columns, std::size_t taken_columns) {
  return std::max(columns, taken_columns + narrowest_name) - taken_columns;
}

std::vector<std::string> fit_names(const std::vector<std::string>& names, std::size_t width) {
  std::map<std::string, std::set<std::string>> lookalikes;
  for (const std::string& name : names)
    lookalikes[text::short_name(name, width)].insert(text::short_name(name, SIZE_MAX));
  std::vector<std::string> fitted;
  std::map<std::string, std::map<std::string, std::size_t>> numbers;
  for (const std::string& name : names) {
    std::string& shown = fitted.emplace_back(text::short_name(name, width));
    if (const std::set<std::string>& alike = lookalikes[shown]; alike.size() > 1) {
      // In their order, the most similar name is a neighbour.
      const auto own = alike.find(text::short_name(name, SIZE_MAX));
      const std::size_t before = own != alike.begin() ? common_bytes(*own, *std::prev(own)) : 0;
      const std::size_t after = std::next(own) != alike.end() ? common_bytes(*own, *std::next(own)) : 0;
      shown = around_difference(*own, std::max(before, after), width);
    }
    auto& of_shown = numbers[shown];
    of_shown.try_emplace(name, of_shown.size() + 1);
  }
  for (std::size_t i = 0; i < names.size(); ++i) {
    const auto& of_shown = numbers[fitted[i]];
    if (of_shown.size() > 1)
      fitted[i] = text::shorten(fitted[i], width - 4) + " #" + std::to_string(of_shown.at(names[i]));
  }
  return fitted;
}

std::vector<std::string> fit_arguments(const std::vector<std::vector<std::string>>& lines,
                                       std::size_t width) {
  std::map<std::string_view, std::size_t> lines_with;
  for (const std::vector<std::string>& line : lines) {
    for (const std::string_view word : std::set<std::string_view>(line.begin(), line.end()))
      ++lines_with[word];
  }
  std::vector<std::string> fitted;
  for (const std::vector<std::string>& line : lines) {
    std::string& shown = fitted.emplace_back(text::printable(text::join(line, " ")));
    if (text::count_characters(shown) <= std::min(width, longest_whole_command_line)) continue;
    std::vector<std::string> words = telling_words(line, lines.size(), lines_with);
    const auto joined = [&] {
      return text::printable(std::string(text::base_name(line.front())) + " … " + text::join(words, " … "));
    };
    if (!words.empty() && text::count_characters(joined()) > width) {
      for (std::string& word : words)
        word = text::contains(word, " ") ? word : std::string(text::base_name(word));
    }
    if (!words.empty()) shown = joined();
    shown = text::shorten(shown, width);
  }
  return fitted;
}

std::vector<std::string> named_command_line(const std::string& name, std::vector<std::string> arguments) {
  if (arguments.empty()) return {name};
  if (text::base_name(arguments.front()) == name) arguments.front() = name;
  if (!text::contains(arguments.front(), name)) arguments.insert(arguments.begin(), name + ":");
  return arguments;
}

}  // namespace joules::report
