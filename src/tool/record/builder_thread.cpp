#include "record/builder_thread.hpp"

#include <utility>

namespace joules::record {
namespace {

constexpr std::size_t max_backlog_bytes = 48 << 20;

void drop_stacks(sample::Batch& batch) {
  for (sample::Event& event : batch.events) {
    if (auto* sample = std::get_if<sample::Sample>(&event)) sample->stack_offset = sample->stack_bytes = 0;
  }
  batch.stacks = std::vector<char>();
}

}  // namespace

BuilderThread::BuilderThread(ProfileBuilder& builder) : builder_(builder), thread_([this] { work(); }) {}

BuilderThread::~BuilderThread() { join(); }

void BuilderThread::hand_over(Delivery& delivery) {
  {
    const std::lock_guard lock(mutex_);
    if (backlog_bytes_ > max_backlog_bytes) {
      drop_stacks(delivery.batch);
      fell_behind_ = true;
    }
    backlog_bytes_ += delivery.batch.size_bytes();
    backlog_.push_back(
        std::exchange(delivery, {.batch = std::exchange(spare_, {}), .start_ns = delivery.start_ns}));
  }
  wake_.notify_one();
}

void BuilderThread::work() {
  std::unique_lock lock(mutex_);
  for (;;) {
    wake_.wait(lock, [&] { return is_finishing_ || !backlog_.empty(); });
    if (backlog_.empty()) return;
    Delivery delivery = std::move(backlog_.front());
    backlog_.pop_front();
    lock.unlock();
    try {
      if (!exception_) builder_.add(delivery);
    } catch (...) {
      exception_ = std::current_exception();
    }
    lock.lock();
    backlog_bytes_ -= delivery.batch.size_bytes();
    delivery.batch.clear();
    spare_ = std::move(delivery.batch);
  }
}

void BuilderThread::join() {
  {
    const std::lock_guard lock(mutex_);
    is_finishing_ = true;
  }
  wake_.notify_one();
  if (thread_.joinable()) thread_.join();
}

void BuilderThread::finish() {
  join();
  if (exception_) std::rethrow_exception(exception_);
}

}  // namespace joules::record
