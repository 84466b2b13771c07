#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "sample/event.hpp"
#include "sample/perf_ring.hpp"

namespace joules::sample {

/// The fields that PerfDecoder expects in each sample.
inline constexpr std::uint64_t perf_sample_type =
    PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;

/// Merges the CPUs' records by time, and turns them into events.
class PerfDecoder {
 public:
  PerfDecoder(std::vector<PerfRing> rings, std::int64_t period_ns, bool sees_kernel);

  /// For a process that was there before the sampling; any other has one thread when it is first seen.
  void set_thread_count(int pid, int count) { thread_counts_[pid] = count; }
  void decode_until(std::int64_t horizon_ns, Batch& batch);

 private:
  struct Cpu {
    PerfRing ring;
    /// When the program was last known to be on this CPU; 0 while it is off.
    std::int64_t running_ns = 0;
    int thread = 0;
    /// Its time on this CPU, less what samples and Unsampled events stand for.
    std::int64_t unexplained_ns = 0;
  };

  struct Thread {
    /// Its CPU time since its latest sample, or since its start if it `is_new`.
    std::int64_t since_sample_ns = 0;
    bool is_new = false;
  };

  void decode(Cpu& cpu, std::int64_t time_ns, Batch& batch);
  void decode_sample(Cpu& cpu, std::int64_t time_ns, Batch& batch);
  void decode_task(PerfRing& ring, Batch& batch);
  void run_until(Cpu& cpu, std::int64_t time_ns, bool is_kernel, Batch& batch);
  std::int64_t take_unseen_start(const Cpu& cpu, std::int64_t time_ns, Batch& batch);
  void end_thread(Cpu& cpu, std::int64_t time_ns, Batch& batch);

  std::vector<Cpu> cpus_;
  std::int64_t period_ns_;
  bool sees_kernel_;
  std::unordered_map<int, int> thread_counts_;
  std::unordered_map<int, Thread> threads_;
};

}  // namespace joules::sample
