#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace joules::text {

/// The mark of UTF-8 or UTF-16 with which the bytes start, or nothing.
std::string_view byte_order_mark(std::string_view bytes);

/// Turns the bytes that follow that mark into UTF-8. Without a mark they are UTF-8 already.
std::string decode(std::string_view bytes, std::string_view mark);
void append_utf8(std::string& out, char32_t code_point);
/// Replaces each byte that is not part of valid UTF-8 with U+FFFD.
std::string valid_utf8(std::string_view bytes);
/// Valid UTF-8 in which control characters are spelled out, so that a terminal shows and does not obey it.
std::string printable(std::string_view bytes);
std::size_t count_characters(std::string_view utf8);
/// At most `max_characters`, ending in an ellipsis where it was cut.
std::string shorten(std::string_view utf8, std::size_t max_characters);

}  // namespace joules::text
