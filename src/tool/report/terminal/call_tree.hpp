#pragma once

#include <string>

#include "profile/flame.hpp"

namespace joules::format {

/// The largest callee first. Those below `least_share` of the program's energy are added up in one row.
std::string call_tree_text(const profile::Flame& flame, double least_share, std::size_t columns);

}  // namespace joules::format
