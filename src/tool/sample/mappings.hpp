// A running process's code, as /proc tells it.
#pragma once

#include <string_view>
#include <vector>

#include "sample/event.hpp"

namespace joules::sample {

/// The executable mappings in the text of a `maps` file. A last line that is cut off is left out.
std::vector<Mapping> parse_mappings(int pid, std::string_view maps);
std::vector<Mapping> read_mappings(int pid);
/// The size of the executable mappings other than the program's own.
std::uint64_t read_code_kib(int pid);

}  // namespace joules::sample
