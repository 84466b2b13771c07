// A running process's code, as /proc tells it.
#pragma once

#include <string_view>
#include <vector>

#include "sample/event.hpp"

namespace joules::sample {

/// The executable mappings in the text of a `maps` file. A last line that is cut off is left out.
std::vector<Mapping> parse_mappings(int pid, std::string_view maps, std::int64_t unix_ns = 0);
std::vector<Mapping> read_mappings(int pid);
/// For Mapping::unix_ns, from the time of a sampler's record.
std::int64_t to_unix_ns(std::int64_t monotonic_ns);
/// The size of the executable mappings other than the program's own.
std::uint64_t read_code_kib(int pid);

}  // namespace joules::sample
