#include "text/encoding.hpp"

#include <algorithm>

namespace joules::text {
namespace {

constexpr char32_t replacement_character = 0xFFFD;

bool is_continuation(char c) { return (static_cast<unsigned char>(c) & 0xC0U) == 0x80U; }
bool is_surrogate(char32_t code) { return code >= 0xD800 && code <= 0xDFFF; }

// Takes one character off the front, or one byte if that starts no valid character.
char32_t take_character(std::string_view& bytes) {
  const auto lead = static_cast<unsigned char>(bytes.front());
  bytes.remove_prefix(1);
  if (lead < 0x80) return lead;
  if (lead < 0xC2 || lead > 0xF4) return replacement_character;
  const std::size_t following = lead < 0xE0 ? 1 : (lead < 0xF0 ? 2 : 3);
  if (bytes.size() < following) return replacement_character;
  char32_t code = lead & (0x3FU >> following);
  for (const char c : bytes.substr(0, following)) {
    if (!is_continuation(c)) return replacement_character;
    code = (code << 6U) | (static_cast<unsigned char>(c) & 0x3FU);
  }
  const bool overlong = (following == 2 && code < 0x800) || (following == 3 && code < 0x10000);
  if (overlong || is_surrogate(code) || code > 0x10FFFF) return replacement_character;
  bytes.remove_prefix(following);
  return code;
}

std::string decode_utf16(std::string_view bytes, bool little_endian) {
  const auto unit_at = [&](std::size_t at) -> char32_t {
    const char32_t first = static_cast<unsigned char>(bytes[at]);
    const char32_t second = static_cast<unsigned char>(bytes[at + 1]);
    return little_endian ? first | (second << 8U) : second | (first << 8U);
  };
  std::string out;
  for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
    char32_t code = unit_at(at);
    if ((code & 0xFC00U) == 0xD800 && at + 3 < bytes.size() && (unit_at(at + 2) & 0xFC00U) == 0xDC00) {
      at += 2;
      code = 0x10000 + ((code & 0x3FFU) << 10U) + (unit_at(at) & 0x3FFU);
    }
    append_utf8(out, code);
  }
  return out;
}

}  // namespace

std::string_view byte_order_mark(std::string_view bytes) {
  for (const std::string_view mark : {"\xEF\xBB\xBF", "\xFF\xFE", "\xFE\xFF"}) {
    if (bytes.starts_with(mark)) return mark;
  }
  return {};
}

std::string decode(std::string_view bytes, std::string_view mark) {
  return mark.size() == 2 ? decode_utf16(bytes, mark == "\xFF\xFE") : std::string(bytes);
}

void append_utf8(std::string& out, char32_t code_point) {
  const char32_t code = is_surrogate(code_point) ? replacement_character : code_point;
  if (code < 0x80) {
    out += static_cast<char>(code);
    return;
  }
  const unsigned following = code < 0x800 ? 1 : (code < 0x10000 ? 2 : 3);
  out += static_cast<char>((0xFF80U >> following) | (code >> (6 * following)));
  for (unsigned left = following; left-- > 0;)
    out += static_cast<char>(0x80U | ((code >> (6 * left)) & 0x3FU));
}

std::string valid_utf8(std::string_view bytes) {
  if (std::all_of(bytes.begin(), bytes.end(), [](unsigned char c) { return c < 0x80; }))
    return std::string(bytes);
  std::string out;
  while (!bytes.empty()) append_utf8(out, take_character(bytes));
  return out;
}

std::string printable(std::string_view bytes) {
  constexpr std::string_view hex = "0123456789abcdef";
  std::string out;
  while (!bytes.empty()) {
    const char32_t code = take_character(bytes);
    if (code == '\n') {
      out += "\\n";
    } else if (code < 0x20 || (code >= 0x7F && code < 0xA0)) {
      out += {'\\', 'x', hex[code >> 4U], hex[code & 0xFU]};
    } else {
      append_utf8(out, code);
    }
  }
  return out;
}

std::size_t count_characters(std::string_view utf8) {
  return utf8.size() - static_cast<std::size_t>(std::count_if(utf8.begin(), utf8.end(), is_continuation));
}

std::string shorten(std::string_view utf8, std::size_t max_characters) {
  if (count_characters(utf8) <= max_characters) return std::string(utf8);
  std::string out;
  for (std::size_t kept = 1; kept < max_characters; ++kept) append_utf8(out, take_character(utf8));
  return out + "…";
}

}  // namespace joules::text
