#pragma once

#include <cstdint>
#include <functional>

namespace joules::microbench {

/// Runs code in batches, whose size follows its speed so that each takes about the same time.
class Batches {
 public:
  /// Both functions must outlive this object. `sync` may be empty.
  Batches(const std::function<void(std::uint64_t)>& repeat, const std::function<void()>& sync)
      : repeat_(repeat), sync_(sync) {}

  void aim_at(std::int64_t batch_ns) { target_ns_ = batch_ns; }
  /// Returns the time at which the batch ended.
  std::int64_t run_one();
  bool has_found_size() const { return has_found_size_; }
  std::int64_t latest_batch_ns() const { return latest_batch_ns_; }
  double calls() const { return calls_; }

 private:
  const std::function<void(std::uint64_t)>& repeat_;
  const std::function<void()>& sync_;
  std::int64_t target_ns_ = 0;
  std::int64_t latest_batch_ns_ = 0;
  double size_ = 1;
  double calls_ = 0;
  bool has_found_size_ = false;
};

}  // namespace joules::microbench
