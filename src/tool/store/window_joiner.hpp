#pragma once

#include <optional>

#include "attribute/window.hpp"
#include "profile/task_table.hpp"

namespace joules::store {

/// Joins consecutive windows, site by site, as far as is needed to keep a long log's growth within its
/// budget. If the longest windows do not suffice, the threads of each kind are pooled from then on.
class WindowJoiner {
 public:
  /// 345 MB in eight hours.
  static constexpr double most_bytes_per_second = 12'000;

  /// Whether windows are joined at present. If not, they need not be added.
  bool is_joining() const { return span_ns_ > 0; }
  /// True when the joined window is long enough to take.
  bool add(const attribute::Window& window);
  /// The windows added since the last call, if any, as one.
  std::optional<attribute::Window> take(const profile::TaskTable& tasks);
  /// Each thread then keeps its time, and each kind its sites, but not which of its threads ran which.
  bool is_pooling() const { return is_pooling_; }
  /// Chooses the next windows' length, from how fast the log has just grown.
  void adapt(double bytes_per_second);

 private:
  void pool(const profile::TaskTable& tasks);

  bool is_pooling_ = false;
  std::uint64_t pooled_windows_ = 0;
  std::int64_t span_ns_ = 0;
  std::optional<attribute::Window> joined_;
  std::vector<attribute::Activity> activities_;
};

}  // namespace joules::store
