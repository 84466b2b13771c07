#pragma once

#include <deque>
#include <queue>
#include <random>

#include "attribute/gpu_window.hpp"

namespace joules::attribute {

/// The time in which one kernel, copy or memset ran.
struct KernelRun {
  std::int64_t start_ns = 0;
  std::int64_t end_ns = 0;
  std::uint32_t site = 0;
  /// False for the rest of one that an earlier window has counted.
  bool is_launch = true;

  friend bool operator>(const KernelRun& a, const KernelRun& b) { return a.start_ns > b.start_ns; }
};

/// The energy between two steps of a GPU's sensor.
struct SensorStep {
  std::int64_t start_ns = 0;
  std::int64_t end_ns = 0;
  double joules = 0;
  /// How far the true step may lie from `end_ns`.
  std::int64_t doubt_ns = 0;
};

/// Shares the time of one GPU's kernels among the steps of its sensor.
class KernelBinner {
 public:
  /// They may come in any order.
  void add(const KernelRun& run) { waiting_.push(run); }
  std::size_t waiting_count() const { return waiting_.size(); }

  /// Steps must come in order, each after the kernels that ran in it.
  GpuWindow close(const SensorStep& step);
  /// The time of kernels that came after their step. It is in their totals, but has no energy.
  double late_seconds() const { return late_seconds_; }

 private:
  /// A vector would double its memory when a step comes late.
  std::priority_queue<KernelRun, std::deque<KernelRun>, std::greater<>> waiting_;
  std::minstd_rand random_{1};
  std::int64_t head_ns_ = 0;
  double late_seconds_ = 0;
};

}  // namespace joules::attribute
