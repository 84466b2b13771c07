#include "sample/perf_plan.hpp"

#include <algorithm>
#include <bit>

#include "sample/perf_ring.hpp"

namespace joules::sample {
namespace {

constexpr double wanted_ring_seconds = 0.12;
// A node may have hundreds of ranks, each bound to one CPU and with a profiler of its own.
constexpr std::size_t lone_ring_bytes = 2 << 20;
constexpr std::size_t largest_ring_bytes = 16 << 20;
constexpr std::size_t all_rings_bytes = 64 << 20;
// The kernel gives each user a ring of this size for each CPU, whatever `ulimit -l` says.
constexpr std::size_t free_ring_bytes = 512 << 10;
constexpr std::size_t frugal_ring_bytes = 256 << 10;

// The kernel counts the rings against the limit of the program's io_uring too.
std::size_t affordable_ring_bytes(std::size_t cpu_count, std::uint64_t limit_bytes) {
  const std::uint64_t share_bytes = limit_bytes / cpu_count;
  if (share_bytes / 2 >= frugal_ring_bytes) return std::bit_floor(share_bytes / 2);
  // Where even small rings would leave it nothing, small rings would only lose samples.
  return share_bytes > frugal_ring_bytes + frugal_ring_bytes / 16 ? frugal_ring_bytes : free_ring_bytes;
}

double frequency_for(std::size_t cpu_count, std::size_t ring_bytes) {
  if (cpu_count > 128 || ring_bytes < frugal_ring_bytes) return 127;
  return cpu_count > 32 || ring_bytes < free_ring_bytes ? 251 : usual_frequency_hz;
}

}  // namespace

PerfPlan plan_perf(const PerfBudget& budget, std::size_t most_ring_bytes) {
  const auto wanted_samples =
      static_cast<std::size_t>(wanted_ring_seconds * budget.frequency_hz.value_or(usual_frequency_hz));
  const std::size_t wanted_bytes = std::bit_ceil(wanted_samples * sample_record_bytes);
  std::size_t ring_bytes =
      std::clamp(std::min(wanted_bytes, std::bit_floor(all_rings_bytes / budget.cpu_count)), free_ring_bytes,
                 largest_ring_bytes);
  if (budget.cpu_count == 1) ring_bytes = std::min(ring_bytes, lone_ring_bytes);
  if (budget.locked_limit_bytes)
    ring_bytes = std::min(ring_bytes, affordable_ring_bytes(budget.cpu_count, *budget.locked_limit_bytes));
  ring_bytes = std::min(ring_bytes, most_ring_bytes);
  return {budget.frequency_hz.value_or(frequency_for(budget.cpu_count, ring_bytes)), ring_bytes};
}

}  // namespace joules::sample
