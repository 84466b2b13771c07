#include "text/units.hpp"

#include <array>
#include <cmath>

#include "text/number.hpp"

namespace joules::text {
namespace {

constexpr std::array<const char*, 8> prefixes = {"p", "n", "µ", "m", "", "k", "M", "G"};
constexpr std::size_t unscaled = 4;

std::string scaled(double value, const char* unit, std::size_t largest_prefix) {
  if (!std::isfinite(value)) return "N/A";
  std::size_t prefix = unscaled;
  for (; value != 0 && std::abs(value) < 0.99995 && prefix > 0; --prefix) value *= 1000;
  for (; std::abs(value) >= 999.95 && prefix < largest_prefix; ++prefix) value /= 1000;
  return significant(value, 4) + " " + prefixes.at(prefix) + unit;
}

}  // namespace

std::string joules(double value) { return scaled(value, "J", prefixes.size() - 1); }
std::string watts(double value) { return scaled(value, "W", prefixes.size() - 1); }
std::string seconds(double value) { return scaled(value, "s", unscaled); }
std::string grams(double value) { return scaled(value, "g", unscaled + 1); }
std::string percent(double fraction) {
  return std::isfinite(fraction) ? fixed(100 * fraction, 1) + " %" : "N/A";
}

}  // namespace joules::text
