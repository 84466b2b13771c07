#pragma once

#include <atomic>
#include <future>
#include <mutex>
#include <set>

#include "os/file.hpp"
#include "record/jit_switches.hpp"
#include "record/profile_builder.hpp"
#include "record/stack_walker.hpp"
#include "record/stage.hpp"
#include "sample/sampler.hpp"
#include "sample/thinner.hpp"
#include "unwind/file_opener.hpp"

namespace joules::record {

/// Takes a sampler's events to a ProfileBuilder on three threads, none of which waits for the next. The first
/// drains the sampler, whose buffers last only milliseconds. The second opens programs and libraries, before
/// a script can delete them. The third runs the builder, which may read debug information for seconds.
class SamplePipeline {
 public:
  /// All must outlive this. With `thins`, the rate falls while many CPUs are busy.
  SamplePipeline(sample::Sampler& sampler, ProfileBuilder& builder, bool thins, JitSwitches* jit = nullptr);
  SamplePipeline(const SamplePipeline&) = delete;
  SamplePipeline& operator=(const SamplePipeline&) = delete;
  ~SamplePipeline() { stop_draining(); }

  /// The measurement begins at this time, on the monotonic clock.
  void start(std::int64_t start_ns) { start_ns_ = start_ns; }
  /// The last reading ends the sampling, waits for the builder, and throws what any thread threw.
  void add(Reading reading);
  /// The CPU time that a sample stands for at present.
  std::int64_t period_ns() const { return stride_ * sampler_.period_ns(); }

  /// These are for after the last reading.
  bool fell_behind() const { return walker_.has_run_out_of_room(); }
  std::vector<int> process_ids() const { return walker_.process_ids(); }
  const std::set<std::string>& dropped_programs() const { return dropped_programs_; }

 private:
  void drain_until_stopped();
  void stop_draining();
  void take_batch(std::int64_t now_ns);
  void hand_over();

  sample::Sampler& sampler_;
  ProfileBuilder& builder_;
  std::optional<sample::Thinner> thinner_;
  StackWalker walker_;
  unwind::FileOpener opener_;
  sample::Batch batch_;
  Delivery delivery_;
  std::set<std::string> dropped_programs_;

  std::atomic<std::int64_t> start_ns_ = 0;
  std::atomic<int> stride_ = 1;
  std::atomic<std::size_t> backlog_bytes_ = 0;
  std::mutex readings_mutex_;
  std::vector<Reading> readings_;

  Stage building_;
  Stage opening_;
  os::File stop_event_;
  std::future<void> draining_;
};

}  // namespace joules::record
