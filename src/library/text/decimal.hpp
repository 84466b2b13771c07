#pragma once

#include <optional>
#include <string_view>

namespace joules::text {

/// All of the text as std::from_chars reads it, which Apple's C++ library has only from macOS 26 on.
std::optional<double> read_decimal(std::string_view text);

}  // namespace joules::text
