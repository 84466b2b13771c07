// What /proc tells of a running process.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "sample/event.hpp"

namespace joules::sample {

/// The executable mappings in the text of a `maps` file. A last line that is cut off is left out.
std::vector<Mapping> parse_mappings(int pid, std::string_view maps);
std::vector<Mapping> read_mappings(int pid);
/// The size of the executable mappings other than the program's own.
std::uint64_t read_code_kib(int pid);

struct CpuClocks {
  std::int64_t all_ns = 0;
  /// Counted in ticks.
  std::int64_t kernel_ns = 0;
};
std::optional<CpuClocks> read_cpu_clocks(int pid);

std::vector<int> read_threads(int pid);
std::vector<int> read_children(int pid);
std::vector<std::string> read_command_line(int pid);
/// False once all its threads have ended, even if it is not yet reaped.
bool is_running(int pid);

}  // namespace joules::sample
