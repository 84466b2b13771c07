#include <cerrno>
#include <cstdlib>
#include <string>

#include "text/number.hpp"

// Declares strtod_l only if it comes after <cstdlib>.
#include <xlocale.h>

namespace joules::text {

std::optional<double> read_decimal(std::string_view text) {
  if (text.empty() || text.front() == '+' ||
      text.find_first_not_of("0123456789.eE+-") != std::string_view::npos)
    return std::nullopt;
  const std::string terminated(text);
  char* end = nullptr;
  errno = 0;
  const double value = ::strtod_l(terminated.c_str(), &end, nullptr);  // null is the C locale
  if (*end != '\0' || (errno == ERANGE && value == 0)) return std::nullopt;
  return value;
}

}  // namespace joules::text
