#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "sample/event.hpp"
#include "sample/perf_ring.hpp"

namespace joules::sample {

/// The fields that PerfDecoder expects in each sample, besides the kernel's stack.
inline constexpr std::uint64_t perf_sample_type =
    PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;

/// What the decoder asks the system where the records leave it in doubt. By default nothing is known.
class SystemProbe {
 public:
  virtual ~SystemProbe() = default;
  /// The program's time so far on the CPU of that ring.
  virtual std::int64_t cpu_ns(std::size_t /*ring*/) { return 0; }
  virtual std::vector<Mapping> mappings(int /*pid*/) { return {}; }
  /// Empty if the process has ended, or is ending.
  virtual std::string name_if_alive(int /*pid*/) { return ""; }
  virtual std::string thread_name(int /*pid*/, int /*thread*/) { return ""; }
  virtual std::vector<std::string> arguments(int /*pid*/) { return {}; }
  virtual int parent(int /*pid*/) { return 0; }
};

/// Merges the CPUs' records by time, and turns them into events.
class PerfDecoder {
 public:
  /// The probe must outlive this. With `has_kernel_stacks`, each sample has PERF_SAMPLE_CALLCHAIN too.
  PerfDecoder(std::int64_t period_ns, bool sees_kernel, SystemProbe& probe, bool has_kernel_stacks = false)
      : period_ns_(period_ns),
        sees_kernel_(sees_kernel),
        has_kernel_stacks_(has_kernel_stacks),
        probe_(probe) {}

  /// Rings are numbered in the order of these calls.
  void add_ring(PerfRing ring) { cpus_.push_back({std::move(ring)}); }
  /// For a CPU on which the program has run without a ring, at some time after `since_ns`.
  void add_late_ring(PerfRing ring, std::int64_t since_ns, std::int64_t now_ns);
  /// For a process that was there before the sampling.
  void add_process(int pid, const std::vector<int>& threads, Batch& batch);

  /// The samples' stacks stay in the rings, until release().
  void decode_until(std::int64_t horizon_ns, Batch& batch);
  void release(std::int64_t now_ns);
  bool has_seen_a_record() const { return has_seen_a_record_; }

 private:
  struct Cpu {
    PerfRing ring;
    /// The time up to which the program's use of this CPU is known, and whether it was on the CPU then.
    std::int64_t known_ns = 0;
    bool is_running = false;
    int pid = 0;
    int thread = 0;
    /// Its time on this CPU: all of it, and less what samples and Unsampled events stand for.
    std::int64_t ran_ns = 0;
    std::int64_t unexplained_ns = 0;
    /// Up to this time, a sample may have found no room in the ring.
    std::int64_t full_until_ns = 0;
    /// After this position in the ring, records of any kind may have found none.
    std::uint64_t gap_position = 0;
    /// The latest record that was read lies there, so `is_running` says nothing.
    bool is_in_gap = false;
  };

  struct Thread {
    /// Its CPU time since its latest sample, or since its start if it `is_new`.
    std::int64_t since_sample_ns = 0;
    bool is_new = false;
    bool is_counted = false;
  };

  struct Process {
    int thread_count = 0;
    /// When all its mappings were known. They still are, unless records were lost since.
    std::int64_t followed_since_ns = 0;
    std::uint64_t sample_count = 0;
  };

  static bool note_room(Cpu& cpu, std::int64_t until_ns);
  void decode(Cpu& cpu, std::int64_t time_ns, Batch& batch);
  void decode_sample(Cpu& cpu, std::int64_t time_ns, Batch& batch);
  void decode_fork(const PerfRing& ring, Batch& batch);
  void decode_exit(Cpu& cpu, std::int64_t time_ns, Batch& batch);
  void run_until(Cpu& cpu, std::int64_t time_ns, Batch& batch);
  std::int64_t take_unseen_start(const Cpu& cpu, Thread& thread, std::int64_t time_ns, Batch& batch) const;
  Process& catch_up(int pid, int thread_id, Batch& batch);
  void decode_name(Cpu& cpu, std::int64_t time_ns, Batch& batch);

  std::vector<Cpu> cpus_;
  std::int64_t period_ns_;
  bool sees_kernel_;
  bool has_kernel_stacks_;
  SystemProbe& probe_;
  std::unordered_map<int, Process> processes_;
  std::unordered_map<int, Thread> threads_;
  /// The latest time at which a record of any kind may have been lost, as all were before the sampling began.
  std::int64_t gap_end_ns_ = 1;
  bool has_seen_a_record_ = false;
};

}  // namespace joules::sample
