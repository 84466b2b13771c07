#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace joules::text {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_letter_or_digit(char c) {
  return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

/// Strips ASCII white space and NUL padding.
std::string_view trim(std::string_view text);
/// A field of a live CSV row, without the quotes and blanks around it.
std::string_view unquoted(std::string_view field);
/// Keeps empty pieces.
std::vector<std::string_view> split(std::string_view text, char separator);
/// The pieces between runs of white space.
std::vector<std::string_view> words(std::string_view text);
/// Lines ended by LF, CRLF or CR.
std::vector<std::string_view> lines(std::string_view text);
std::string join(const std::vector<std::string>& pieces, std::string_view separator);
std::string replace_all(std::string_view text, std::string_view old_part, std::string_view new_part);
std::string to_lower(std::string_view text);
bool contains(std::string_view text, std::string_view part);
bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> prefixes);
/// What follows the last '/', or on Windows '\'.
std::string_view base_name(std::string_view path);
inline std::string path_in(const std::string& folder, const std::string& name) {
  return folder + (folder.ends_with('/') ? "" : "/") + name;
}
/// Such as "1 node" or "2 nodes".
std::string counted(std::size_t count, const std::string& noun);
/// In single quotes, printable, and cut to a length that suits a message.
std::string quoted(std::string_view text);
/// The arguments as one would type them into this system's shell.
std::string shell_command(const std::vector<std::string>& arguments);

}  // namespace joules::text
