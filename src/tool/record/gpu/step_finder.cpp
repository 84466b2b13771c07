#include "record/gpu/step_finder.hpp"

#include <algorithm>
#include <utility>

#include "domain/catalogue.hpp"
#include "os/system.hpp"

namespace joules::record {
namespace {

constexpr std::int64_t nvidia_step_ns = os::to_ns(domain::nvidia_gpu.step_seconds);
constexpr std::int64_t rest_after_a_step_ns = 88'000'000;
constexpr std::int64_t step_poll_ns = 4'000'000;
// A reading shows the load of 0 to 5 ms earlier.
constexpr std::int64_t sensor_delay_ns = 2'500'000;
constexpr std::int64_t least_edge_doubt_ns = 5'000'000;
constexpr std::int64_t least_gaps_in_a_window = 6;
// A counter that stands for so long is frozen, or its GPU is asleep.
constexpr std::int64_t longest_standstill_ns = 1'500'000'000;

}  // namespace

StepFinder::StepFinder(std::int64_t now_ns, double joules, bool is_gauge)
    : is_gauge_(is_gauge),
      step_start_joules_(joules),
      first_ns_(now_ns),
      read_ns_(now_ns),
      read_joules_(joules),
      due_ns_(now_ns + step_poll_ns) {}

std::optional<attribute::SensorStep> StepFinder::add(std::int64_t now_ns, double joules) {
  const std::int64_t gap_ns = now_ns - std::exchange(read_ns_, now_ns);
  const bool has_moved = joules != std::exchange(read_joules_, joules);
  const std::int64_t end_ns = now_ns - gap_ns / 2 - (is_gauge_ ? nvidia_step_ns : sensor_delay_ns);
  const std::int64_t length_ns = end_ns - step_start_ns_.value_or(first_ns_);
  const bool is_sharp = least_gaps_in_a_window * gap_ns <= std::max(length_ns, nvidia_step_ns);
  const bool has_stood = joules == step_start_joules_ && length_ns > longest_standstill_ns;
  const bool is_still = joules == step_start_joules_ && length_ns > 2 * nvidia_step_ns;
  due_ns_ = now_ns + (is_still ? 3 * step_poll_ns : step_poll_ns);
  if (!(has_moved && is_sharp) && !has_stood) return std::nullopt;

  due_ns_ = now_ns + rest_after_a_step_ns;
  // The first step holds all the energy since the one before it, which was before the first reading.
  const std::int64_t steps_so_far = 1 + std::max<std::int64_t>(0, length_ns - gap_ns) / nvidia_step_ns;
  const std::int64_t first_start_ns =
      is_gauge_ ? first_ns_ - nvidia_step_ns : end_ns - steps_so_far * nvidia_step_ns;
  return attribute::SensorStep{std::exchange(step_start_ns_, end_ns).value_or(first_start_ns), end_ns,
                               joules - std::exchange(step_start_joules_, joules),
                               is_gauge_ ? nvidia_step_ns : std::max(least_edge_doubt_ns, gap_ns / 2)};
}

}  // namespace joules::record
