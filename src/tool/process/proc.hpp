// What /proc tells of a running process. Linux only.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "process/tree_account.hpp"

namespace joules::process {

/// The content of one of the process's files; empty if that cannot be read.
std::string read_proc(int pid, const std::string& file);
/// The numbers on one line of the text of a `status` file; none if it has no such line.
std::vector<std::uint64_t> status_numbers(std::string_view status, const std::string& key);

struct CpuClocks {
  std::int64_t all_ns = 0;
  /// The kernel counts this time in ticks.
  std::int64_t kernel_ns = 0;
};
std::optional<CpuClocks> read_cpu_clocks(int pid);

/// CPU-time timers fire, and running processes' clocks move, only this often.
std::int64_t kernel_tick_ns();
std::optional<std::int64_t> read_cpu_ns(int pid);
/// Nothing if it is gone, or if the id is only a thread's.
std::optional<ProcessReading> read_process(int pid);
std::string read_thread_name(int pid, int thread);
std::vector<int> read_threads(int pid);
std::vector<int> read_children(int pid);
/// Each once, and without Joules and its own descendants.
std::vector<int> with_descendants(const std::vector<int>& pids);
/// None for a kernel's thread, or one that has ended.
std::vector<std::string> read_command_line(int pid);
/// False once all its threads have ended, even if it is not yet reaped.
bool is_running(int pid);
/// Empty once its first thread has begun to exit.
std::string read_name_if_alive(int pid);
/// The online CPUs in a thread's affinity mask. None if it has ended.
std::set<int> read_allowed_cpus(int thread);
/// This process's `ulimit -l`, unless there is none or it may exceed it.
std::optional<std::uint64_t> locked_memory_limit_bytes();
/// Lets this thread take a busy CPU as soon as it wakes, on Linux 6.12 and later. Its share stays the same.
void ask_for_prompt_wakeups();

}  // namespace joules::process
