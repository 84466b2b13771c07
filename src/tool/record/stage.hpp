#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

#include "record/delivery.hpp"

namespace joules::record {

/// A thread that works on deliveries in their order, so that whoever hands one over never waits for it.
class Stage {
 public:
  explicit Stage(std::function<void(Delivery&)> work) : work_(std::move(work)), thread_([this] { run(); }) {}
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;
  ~Stage() { join(); }

  void hand_over(Delivery delivery);
  /// Waits for the backlog, and throws what the work threw.
  void finish();

 private:
  void run();
  void join();

  std::function<void(Delivery&)> work_;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::deque<Delivery> backlog_;
  bool is_finishing_ = false;
  std::exception_ptr exception_;
  std::thread thread_;
};

}  // namespace joules::record
