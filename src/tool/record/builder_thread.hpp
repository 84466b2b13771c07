#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <thread>

#include "record/profile_builder.hpp"

namespace joules::record {

/// Runs a ProfileBuilder beside the sampling, because reading debug information can take longer than the
/// kernel's buffers last.
class BuilderThread {
 public:
  explicit BuilderThread(ProfileBuilder& builder);
  BuilderThread(const BuilderThread&) = delete;
  BuilderThread& operator=(const BuilderThread&) = delete;
  ~BuilderThread();

  /// Empties `delivery` into the backlog, and never waits. Past a limit, samples keep only their leaf.
  void hand_over(Delivery& delivery);
  /// Waits for the backlog, and throws what the builder threw.
  void finish();
  bool fell_behind() const { return fell_behind_; }

 private:
  void work();
  void join();

  ProfileBuilder& builder_;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::deque<Delivery> backlog_;
  std::size_t backlog_bytes_ = 0;
  /// A used batch, whose memory is already paged in.
  sample::Batch spare_;
  bool is_finishing_ = false;
  bool fell_behind_ = false;
  std::exception_ptr exception_;
  std::thread thread_;
};

}  // namespace joules::record
