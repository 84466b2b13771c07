#include "record/stage.hpp"

#include <utility>

namespace joules::record {

void Stage::hand_over(Delivery delivery) {
  {
    const std::lock_guard lock(mutex_);
    backlog_.push_back(std::move(delivery));
  }
  wake_.notify_one();
}

void Stage::run() {
  for (;;) {
    std::unique_lock lock(mutex_);
    wake_.wait(lock, [&] { return is_finishing_ || !backlog_.empty(); });
    if (backlog_.empty()) return;
    Delivery delivery = std::move(backlog_.front());
    backlog_.pop_front();
    lock.unlock();
    try {
      if (!exception_) work_(delivery);
    } catch (...) {
      exception_ = std::current_exception();
    }
  }
}

void Stage::join() {
  {
    const std::lock_guard lock(mutex_);
    is_finishing_ = true;
  }
  wake_.notify_one();
  if (thread_.joinable()) thread_.join();
}

void Stage::finish() {
  join();
  if (exception_) std::rethrow_exception(exception_);
}

}  // namespace joules::record
