// Paths are UTF-8 strings here. std::filesystem on Windows would take them for the local code page.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace joules::os {

inline std::filesystem::path to_path(std::string_view utf8) {
  return std::u8string(utf8.begin(), utf8.end());
}

inline std::string from_path(const std::filesystem::path& path) {
  const std::u8string utf8 = path.u8string();
  return {utf8.begin(), utf8.end()};
}

}  // namespace joules::os
