#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "injected/channel.h"
#include "sample/event.hpp"

namespace joules::sample {

/// Turns the agent's slots into events. The program can write to them too, so nothing in one is trusted: a
/// slot that cannot be true counts as a lost sample.
class AgentDecoder {
 public:
  /// Construct it before the program starts.
  AgentDecoder(std::span<agent_slot> slots, std::int64_t period_ns, std::int64_t now_ns);

  /// Frees the slots that it reads. `lost_samples` is the agent's count since the previous call.
  void decode(std::uint64_t lost_samples, std::int64_t now_ns, Batch& batch);
  /// Adds the CPU time that no sample stands for, less `allowance_ns` for each process.
  void read_clocks(std::int64_t now_ns, std::int64_t allowance_ns, Batch& batch);
  /// Forgets the processes that have ended, and have sent nothing since `quiet_since_ns`.
  void sweep(std::int64_t quiet_since_ns, Batch& batch);

 private:
  /// A slot's numbers, read once, since they may change between a check and a use.
  struct Message {
    agent_slot* slot;
    std::uint32_t kind;
    int pid;
    std::int64_t time_ns;
    std::int64_t user_ns;
    std::int64_t kernel_ns;
  };
  struct Process {
    std::vector<Mapping> mappings;
    std::int64_t looked_ns = 0;
    std::uint64_t code_kib = 0;
    /// The mappings are read again once `sample_count` has reached this.
    std::uint64_t count_for_next_reading = 0;
    std::uint32_t unload_count = 0;
    /// The CPU time that samples and Unsampled events stand for, and the part that a late sample may repeat.
    std::int64_t explained_ns = 0;
    std::int64_t advanced_ns = 0;
    /// What samples stood for beyond the process's clock. Later ones stand for that much less.
    std::int64_t excess_ns = 0;
    std::int64_t kernel_ns = 0;
    std::uint64_t sample_count = 0;
    /// The thread of the latest sample, and its name.
    std::pair<int, std::string> named;
  };

  bool is_possible(const Message& message, std::int64_t now_ns) const;
  void decode(const Message& message, std::int64_t now_ns, Batch& batch);
  static void identify(int pid, Process& process, const agent_slot& slot, bool is_exec, Batch& batch);
  std::int64_t not_yet_explained(Process& process, std::int64_t cpu_ns) const;
  static void explain(int pid, Process& process, std::int64_t cpu_ns, std::int64_t now_ns, bool is_kernel,
                      Batch& batch);
  static void look_for_libraries(Process& process, const Sample& sample, std::uint32_t unload_count,
                                 std::int64_t now_ns, Batch& batch);
  static void add_new_mappings(Process& process, std::vector<Mapping> mappings, Batch& batch);

  std::span<agent_slot> slots_;
  std::int64_t period_ns_;
  std::int64_t start_ns_;
  int cpu_count_;
  std::unordered_map<int, Process> processes_;
  std::vector<int> ended_;
};

}  // namespace joules::sample
