// What /proc tells of a running process. Linux only.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace joules::process {

/// The content of one of the process's files; empty if that cannot be read.
std::string read_proc(int pid, const std::string& file);

struct CpuClocks {
  std::int64_t all_ns = 0;
  /// The kernel counts this time in ticks.
  std::int64_t kernel_ns = 0;
};
std::optional<CpuClocks> read_cpu_clocks(int pid);

std::vector<int> read_threads(int pid);
std::vector<int> read_children(int pid);
std::vector<std::string> read_command_line(int pid);
/// False once all its threads have ended, even if it is not yet reaped.
bool is_running(int pid);

}  // namespace joules::process
