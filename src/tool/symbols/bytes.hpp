// Fields of untrusted binary data, in this machine's byte order. What lies past the end reads as zeros.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

namespace joules::symbols {

inline std::string_view bytes_from(std::string_view bytes, std::uint64_t offset) {
  return bytes.substr(std::min<std::uint64_t>(offset, bytes.size()));
}

template <typename Number>
Number number_at(std::string_view bytes, std::uint64_t offset) {
  Number number = 0;
  bytes = bytes_from(bytes, offset);
  if (bytes.size() >= sizeof number) bytes.copy(reinterpret_cast<char*>(&number), sizeof number);
  return number;
}

/// Up to a NUL.
inline std::string_view string_at(std::string_view bytes, std::uint64_t offset, std::size_t most_bytes) {
  bytes = bytes_from(bytes, offset).substr(0, most_bytes);
  return bytes.substr(0, bytes.find('\0'));
}

}  // namespace joules::symbols
