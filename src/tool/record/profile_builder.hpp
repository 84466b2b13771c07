#pragma once

#include <deque>
#include <set>

#include "record/delivery.hpp"
#include "record/gpu/gpu_profile_builder.hpp"
#include "record/language_advice.hpp"
#include "record/stack_recorder.hpp"
#include "record/window_filler.hpp"

namespace joules::record {

/// Names the samples' stacks, and enters them into the windows of their time.
class ProfileBuilder {
 public:
  /// The builder's recording has a profile. Energy shows in a counter `lag_ns` after it was used, on average.
  /// A builder of the GPUs' profile is brought up to date before each checkpoint.
  ProfileBuilder(RecordingBuilder& builder, std::vector<std::string> debug_folders, std::int64_t lag_ns,
                 GpuProfileBuilder* gpu = nullptr)
      : builder_(builder), gpu_(gpu), lag_ns_(lag_ns), unwinder_(std::move(debug_folders)) {}

  void add(Delivery& delivery);
  /// Call it after the delivery of the last window.
  void finish();

  /// The CPU time under [unsampled], but for the starts and ends of threads.
  std::int64_t unsampled_ns() const { return unsampled_ns_; }
  /// The threads and processes whose end was seen.
  std::int64_t ended_threads() const { return ended_threads_; }
  unwind::Unwinder& unwinder() { return unwinder_; }
  const LanguageTally& languages() const { return languages_; }
  /// The recording is the builder's, which may have been moved out of it.
  void rename(profile::Recording& recording, const std::vector<symbols::LateName>& names);

 private:
  void add(const WalkedSample& sample);
  void add(const sample::Unsampled& unsampled);
  void add(const sample::TaskNews& news);
  std::uint32_t record_kernel(std::uint32_t kernel_site, const WalkedSample& sample);
  void add_clocked_time(Reading& reading);
  void add_time(int pid, int thread, std::uint32_t site, const sample::CpuInterval& interval);
  void close_oldest_window();

  RecordingBuilder& builder_;
  GpuProfileBuilder* gpu_;
  profile::Profile& profile_ = *builder_.recording().profile;
  std::int64_t lag_ns_;
  /// The profile's own period is the mean of those that its samples stand for.
  std::int64_t sampler_period_ns_ = profile_.sampling.period_ns;
  std::uint64_t stride_sum_ = 0;
  double lost_samples_ = 0;
  unwind::Unwinder unwinder_;
  StackRecorder recorder_{profile_.calls};
  LanguageTally languages_;
  std::int64_t start_ns_ = 0;
  std::int64_t delivered_until_ns_ = 0;
  WindowFiller filler_;
  std::deque<Reading> open_readings_;
  std::int64_t unsampled_ns_ = 0;
  std::int64_t ended_threads_ = 0;
  std::int64_t sampled_ns_ = 0;
  std::int64_t kernel_ns_ = 0;
  bool names_kernel_functions_ = false;
  /// What the kernel has counted for each process that was attached to, and for its descendants.
  std::map<int, double> clocked_seconds_;
  /// Those of them whose clock is ahead of their samples.
  std::set<int> unexplained_pids_;
};

}  // namespace joules::record
