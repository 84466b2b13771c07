#pragma once

#include <memory>
#include <vector>

#include "domain/warning.hpp"
#include "process/child.hpp"
#include "process/tree_account.hpp"

namespace joules::process {

/// The CPU time of a running process and all its descendants, also those that outlive their parent.
class ProcessTreeClock {
 public:
  /// The root is our child, not yet released. On Linux, orphans are adopted and reaped while this lives.
  explicit ProcessTreeClock(int root_pid);
  /// For processes that run already. Their first advance() gives the time since their start. Linux only.
  explicit ProcessTreeClock(const std::vector<int>& pids);
  ProcessTreeClock(const ProcessTreeClock&) = delete;
  ProcessTreeClock& operator=(const ProcessTreeClock&) = delete;
  ~ProcessTreeClock();

  /// The time since the previous call.
  std::vector<ProcessUse> advance();
  /// The same after the root was reaped.
  std::vector<ProcessUse> finish(const ChildEnd& root);
  /// Warns of CPU time that this clock cannot have seen.
  void add_warnings(domain::Warnings& warnings) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

inline const domain::Warning survivors = {
    "survivors",
    "the command left processes running, whose later energy is not counted; keep them in the foreground"};

/// If any of these descendants of a command that has ended still runs. Linux only.
void warn_of_survivors(const std::vector<int>& pids, domain::Warnings& warnings);

}  // namespace joules::process
