#pragma once

#include <string_view>
#include <vector>

namespace joules::text {

/// The numbers in a list as Linux writes it, such as 0-3,8.
std::vector<int> parse_cpu_list(std::string_view list);

}  // namespace joules::text
