#include "microbench/batches.hpp"

#include <algorithm>
#include <cmath>

#include "os/system.hpp"

namespace joules::microbench {
namespace {

// Reached only by a loop that the compiler has removed.
constexpr double largest_size = 0x1p40;

}  // namespace

std::int64_t Batches::run_one() {
  const double calls = std::round(size_);
  const std::int64_t start_ns = os::monotonic_ns();
  repeat_(static_cast<std::uint64_t>(calls));
  if (sync_) sync_();
  const std::int64_t end_ns = os::monotonic_ns();
  calls_ += calls;
  latest_batch_ns_ = std::max<std::int64_t>(1, end_ns - start_ns);

  // One batch that was preempted, or quick by chance, must not decide the next one's size alone.
  const double shortfall = static_cast<double>(target_ns_) / static_cast<double>(latest_batch_ns_);
  size_ = std::clamp(calls * std::clamp(shortfall, 0.5, 8.0), 1.0, largest_size);
  has_found_size_ = shortfall < 2 || size_ == largest_size;
  return end_ns;
}

}  // namespace joules::microbench
