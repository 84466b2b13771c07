// Quantities for people: four significant digits and a scaled unit, such as "12.35 mJ". NaN is "N/A".
#pragma once

#include <string>

namespace joules::text {

std::string joules(double value);
std::string watts(double value);
std::string seconds(double value);
std::string grams(double value);
/// 0.123 is "12.3 %".
std::string percent(double fraction);

}  // namespace joules::text
