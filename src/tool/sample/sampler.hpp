#pragma once

#include <cstdint>
#include <map>
#include <memory>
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
  /// Becomes readable when drain() is needed sooner than every 10 ms; -1 if it never is.
  virtual int descriptor() const { return -1; }
  /// Appends the events up to about now.
  virtual void drain(Batch& batch) = 0;
  /// Ends the sampling, and appends all that is left.
  virtual void stop(Batch& batch) = 0;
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

/// Samples a child that is held before its exec. Throws Error.
std::unique_ptr<Sampler> start_perf_at_exec(int pid, std::int64_t period_ns, const PerfAccess& access);
/// Samples a running process, its threads and its descendants. Throws Error.
std::unique_ptr<Sampler> attach_perf(int pid, std::int64_t period_ns, const PerfAccess& access);

/// Adds the variables that preload the agent to the environment of a command yet to be started. Throws Error.
std::unique_ptr<Sampler> start_signal_sampler(std::int64_t period_ns,
                                              std::map<std::string, std::string>& environment);
/// The agent's library; throws Error if it is not installed.
std::string find_agent();

}  // namespace joules::sample
