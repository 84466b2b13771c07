#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "joules/joules.hpp"
#include "sample/event.hpp"

namespace joules::sample {

class Sampler {
 public:
  virtual ~Sampler() = default;
  /// "perf" or "signal".
  virtual const char* name() const = 0;
  /// The CPU time between two samples of a thread.
  virtual std::int64_t period_ns() const = 0;
  /// Becomes readable when drain() is needed soon; -1 if it is enough to call that every 20 ms.
  virtual int descriptor() const { return -1; }
  /// The least time between two drains. Many buffers would each ask for one of their own.
  virtual std::int64_t rest_ns() const { return 0; }
  /// Appends the events up to about now.
  virtual void drain(Batch& batch) = 0;
  /// Takes back the stacks that the samples so far were lent.
  virtual void release() {}
  /// Ends the sampling, and appends all that is left.
  virtual void stop(Batch& batch) = 0;
  /// Whether its buffers leave the program's io_uring none of `ulimit -l`.
  virtual bool uses_up_locked_memory() const { return false; }
  /// Whether the program has left its first affinity mask, which costs some samples.
  virtual bool has_followed_to_other_cpus() const { return false; }
};

struct PerfAccess {
  /// The errno with which perf_event_open refuses even a process's own user-mode samples, or 0.
  int error = 0;
  bool sees_kernel = false;

  /// These two say why perf was refused, and what would lift the refusal.
  std::string reason() const;
  std::string fix() const;
};

PerfAccess probe_perf();

/// All of a user's profilers, such as a node's ranks, share one allowance.
struct NoLockedMemory : Error {
  static constexpr const char* reason = "perf's buffers do not fit in the locked memory that is left";
  NoLockedMemory() : Error(std::string(reason) + "; raise `ulimit -l`, or use the signal sampler") {}
};

/// Samples a child that is held before its exec. Without a rate it chooses one. Throws Error.
std::unique_ptr<Sampler> start_perf_at_exec(int pid, const std::string& program,
                                            std::optional<double> frequency_hz, const PerfAccess& access);
/// The same for running processes, their threads and their descendants.
std::unique_ptr<Sampler> attach_perf(const std::vector<int>& pids, std::optional<double> frequency_hz,
                                     const PerfAccess& access);

/// Adds the variables that preload the agent to the environment of a command yet to be started. Throws Error.
std::unique_ptr<Sampler> start_signal_sampler(std::int64_t period_ns,
                                              std::map<std::string, std::string>& environment);
/// The agent's library; throws Error if it is not installed.
std::string find_agent();

}  // namespace joules::sample
