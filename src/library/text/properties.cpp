#include "text/properties.hpp"

#include "text/encoding.hpp"
#include "text/number.hpp"
#include "text/strings.hpp"

namespace joules::text {
namespace {

bool is_continued(std::string_view line) {
  const std::size_t backslashes = line.size() - (line.find_last_not_of('\\') + 1);
  return backslashes % 2 == 1;
}

std::string unescape(std::string_view text) {
  std::string out;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '\\' || at + 1 == text.size()) {
      out += text[at];
      continue;
    }
    const char escaped = text[++at];
    const auto code =
        escaped == 'u' && at + 4 < text.size() ? parse_unsigned(text.substr(at + 1, 4), 16) : std::nullopt;
    if (code) {
      append_utf8(out, static_cast<char32_t>(*code));
      at += 4;
    } else if (const std::size_t control = std::string_view("tnrf").find(escaped); control < 4) {
      out += "\t\n\r\f"[control];
    } else {
      out += escaped;
    }
  }
  return out;
}

Property split_entry(std::string_view entry, int line) {
  std::size_t end = 0;
  while (end < entry.size() && !contains("=: \t\f", entry.substr(end, 1))) {
    end += entry[end] == '\\' && end + 1 < entry.size() ? 2 : 1;
  }
  std::string_view value = trim(entry.substr(end));
  if (value.starts_with('=') || value.starts_with(':')) value = trim(value.substr(1));
  return {unescape(entry.substr(0, end)), unescape(value), line};
}

}  // namespace

std::vector<Property> parse_properties(std::string_view content) {
  const std::vector<std::string_view> all = lines(content);
  std::vector<Property> properties;
  for (std::size_t index = 0; index < all.size(); ++index) {
    std::string_view piece = trim(all[index]);
    if (piece.empty() || piece.front() == '#' || piece.front() == '!') continue;
    const int line = static_cast<int>(index) + 1;
    std::string entry;
    while (is_continued(piece)) {
      entry += piece.substr(0, piece.size() - 1);
      piece = ++index < all.size() ? trim(all[index]) : "";
    }
    entry += piece;
    properties.push_back(split_entry(entry, line));
  }
  return properties;
}

}  // namespace joules::text
