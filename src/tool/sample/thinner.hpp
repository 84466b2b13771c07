#pragma once

#include <cstdint>
#include <unordered_map>

#include "sample/event.hpp"

namespace joules::sample {

/// Lowers the rate while many CPUs are busy. The kernel cannot change that of threads which already run, so
/// this keeps every n-th sample of each thread, which then stands for n times as long.
class Thinner {
 public:
  /// Sixteen busy CPUs at the usual rate.
  static constexpr double most_samples_per_second = 8'200;

  /// The batch holds the events up to `now_ns`.
  void thin(Batch& batch, std::int64_t now_ns);
  /// The present n.
  int stride() const { return stride_; }

 private:
  void choose_stride(std::int64_t now_ns);
  bool keeps(int thread);

  int stride_ = 1;
  std::int64_t counted_since_ns_ = 0;
  std::uint64_t sample_count_ = 0;
  std::unordered_map<int, std::uint32_t> turn_of_thread_;
  std::uint32_t next_first_turn_ = 0;
};

}  // namespace joules::sample
