#pragma once

#include <cmath>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "process/child.hpp"
#include "process/work_file.hpp"
#include "profile/profile.hpp"
#include "record/preparation.hpp"
#include "record/profile_observer.hpp"

namespace joules::sample {
class Sampler;
}

namespace joules::record {

struct ProfileOptions {
  /// One of these two.
  std::vector<std::string> command;
  int pid = 0;

  /// Not a round number, so that it keeps step with no timer of the program.
  double frequency_hz = 503;
  double delay_seconds = 0;
  double duration_seconds = INFINITY;
  /// "perf", "signal", or empty to choose.
  std::string sampler;
  profile::Attribution attribution = profile::Attribution::fit;
  std::vector<std::string> filters;
  std::vector<std::string> debug_folders;
};

class Profiler {
 public:
  /// Makes the command ready to start, or attaches to the process. Throws Error, naming what would work
  /// instead.
  Profiler(const Setup& setup, ProfileOptions options);
  ~Profiler();

  /// Why the signal sampler was chosen; empty if it was not.
  const std::string& fallback_reason() const { return fallback_reason_; }

  /// Until the program ends or the duration does. The result has its final weights, but no costs: those come
  /// from reading its slices again. An Error from the observer ends only the observing, and is kept in
  /// failure().
  profile::Profile record(ProfileObserver& observer);
  const std::string& failure() const { return failure_; }

  /// Waits for a command that outlived the duration. 0 for a process that was attached to.
  int wait_for_exit_status();

 private:
  void launch();
  void attach();
  /// False once the program has ended.
  bool wait_until(std::int64_t deadline_ns);
  std::int64_t choose_window_ns() const;
  profile::Profile describe() const;
  void add_outcome(profile::Profile& profile, double unsampled_seconds) const;

  const Setup& setup_;
  ProfileOptions options_;
  process::SignalScope signals_;
  std::optional<process::WorkFile> work_file_;
  std::optional<process::Child> child_;
  std::optional<process::ChildEnd> end_;
  std::unique_ptr<sample::Sampler> sampler_;
  std::int64_t next_liveness_check_ns_ = 0;
  std::string fallback_reason_;
  std::string failure_;
};

}  // namespace joules::record
