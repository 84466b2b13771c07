#pragma once

#include "process/process_tree.hpp"
#include "record/gpu/gpu_hint.hpp"
#include "record/profile_options.hpp"
#include "record/recorder.hpp"
#include "record/sample_pipeline.hpp"

namespace joules::record {

class Profiler final : public Recorder {
 public:
  /// Prepares the command, and attaches to any processes. Throws Error, naming what would work instead.
  Profiler(const Setup& setup, ProfileOptions options, Sinks sinks);

  /// The reason why the signal sampler was chosen; empty if it was not.
  const std::string& fallback_reason() const { return fallback_reason_; }

  /// Records until the program or the duration ends. The weights are final, but the costs await a replay.
  profile::Recording run();

  /// Waits for a command that outlived the duration. 0 for a process that was attached to.
  int wait_for_exit_status();

 private:
  void launch();
  void attach();
  std::int64_t choose_window_ns() const;
  void add_late_names(profile::Recording& recording);
  void add_warnings(profile::Recording& recording);

  bool wait_until(std::int64_t deadline_ns) override;
  void start(std::int64_t start_ns) override;
  void add(Reading reading) override;

  ProfileOptions options_;
  process::SignalScope signals_;
  std::optional<JitSwitches> jit_;
  std::unique_ptr<sample::Sampler> sampler_;
  std::string fallback_reason_;
  std::optional<GpuTracing> gpu_tracing_;
  std::optional<GpuProfileBuilder> gpu_builder_;
  std::optional<GpuHint> gpu_hint_;
  std::optional<ProfileBuilder> profile_builder_;
  std::optional<SamplePipeline> pipeline_;
  std::optional<process::ProcessTreeClock> attached_clock_;
  /// Only known under the signal sampler.
  bool is_pure_go_ = false;
  std::int64_t next_liveness_check_ns_ = 0;
};

}  // namespace joules::record
