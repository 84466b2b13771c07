#include "store/input_limits.hpp"

#include <cmath>

#include "joules/joules.hpp"
#include "text/strings.hpp"

namespace joules::store {

void check_count(std::size_t count, std::size_t limit, const char* things, const char* fix) {
  if (count <= limit) return;
  throw Error("it has more than the limit of " + std::to_string(limit) + " " + things +
              (fix != nullptr ? std::string("; ") + fix : ""));
}

double checked_number(double value, std::string_view name) {
  if (std::abs(value) > max_saved_number) throw Error(text::quoted(name) + " is beyond the limit of 1e30");
  return std::abs(value) < least_saved_number ? 0 : value;
}

}  // namespace joules::store
