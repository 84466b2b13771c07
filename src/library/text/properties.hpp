#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace joules::text {

struct Property {
  std::string key;
  std::string value;
  int line = 0;
};

/// Reads Java's properties syntax: `=`, `:` or white space after the key, `#` and `!` comments, backslash
/// escapes and continued lines. Values lose trailing white space. Any text is accepted.
std::vector<Property> parse_properties(std::string_view content);

}  // namespace joules::text
