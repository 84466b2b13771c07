#pragma once

#include <deque>

#include "record/recording_builder.hpp"
#include "record/stack_recorder.hpp"
#include "record/window_filler.hpp"
#include "sample/event.hpp"

namespace joules::record {

/// What the recording loop collected since it last handed over.
struct Delivery {
  sample::Batch batch;
  std::vector<Reading> readings;
  /// When the measurement began, on the monotonic clock; 0 while it has not.
  std::int64_t start_ns = 0;
  /// The samples up to this time are in the batch. 0 with the last window, which takes all that is left.
  std::int64_t complete_until_ns = 0;
};

/// Unwinds samples, and enters them into the windows of their time.
class ProfileBuilder {
 public:
  /// The builder's recording has a profile. Energy shows in a counter `lag_ns` after it was used, on average.
  ProfileBuilder(RecordingBuilder& builder, std::vector<std::string> debug_folders, std::int64_t lag_ns)
      : builder_(builder), lag_ns_(lag_ns), unwinder_(std::move(debug_folders)) {}

  void add(Delivery& delivery);
  /// Call it after the delivery of the last window.
  void finish();

  std::vector<int> process_ids() const { return unwinder_.process_ids(); }
  /// The CPU time under [unsampled], but for the starts and ends of threads.
  std::int64_t unsampled_ns() const { return unsampled_ns_; }
  /// The threads and processes whose end was seen.
  std::int64_t ended_threads() const { return ended_threads_; }

 private:
  void add_sample(const sample::Sample& sample, std::span<const char> stack_bytes);
  void add_unsampled(const sample::Unsampled& unsampled);
  void add_time(int thread, std::uint32_t site, const sample::CpuInterval& interval);
  void close_oldest_window();

  RecordingBuilder& builder_;
  profile::Profile& profile_ = *builder_.recording().profile;
  std::int64_t lag_ns_;
  unwind::Unwinder unwinder_;
  StackRecorder recorder_{profile_.calls};
  std::int64_t start_ns_ = 0;
  WindowFiller filler_;
  std::deque<Reading> open_readings_;
  std::int64_t unsampled_ns_ = 0;
  std::int64_t ended_threads_ = 0;
};

}  // namespace joules::record
