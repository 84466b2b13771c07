#include "attribute/contrasts.hpp"

#include <algorithm>
#include <bit>

namespace joules::attribute {
namespace {

// Below this load many windows are empty, and the others cannot be scaled to the mean.
constexpr double least_steady_cpus = 0.5;

void add_time(std::vector<ColumnTime>& times, const ColumnTime& time, double factor) {
  if (times.empty() || times.back().column != time.column) times.push_back({time.column});
  times.back().seconds += factor * time.seconds;
  times.back().noise_seconds += factor * time.noise_seconds;
}

Stretch to_stretch(const Window& window, double other_cpus, const FitColumns& columns,
                   const MachineLoad& load) {
  const double clocked_seconds = window.program_cpu_seconds() + window.profiler_cpu_seconds;
  const double own_seconds = load.own_cpus_vary ? clocked_seconds : load.own_cpus * window.seconds();
  const bool is_scaled = load.own_cpus >= least_steady_cpus && clocked_seconds > 0;
  const double scale = is_scaled ? own_seconds / clocked_seconds : 1;
  const double other_seconds = other_cpus * window.seconds();
  std::vector<ColumnTime> parts;
  parts.reserve(2 + 4 * window.activities.size());
  parts.push_back({FitColumns::mean_column, own_seconds + other_seconds});
  parts.push_back({FitColumns::other_column, other_seconds});
  // Where the whole load is held at its mean, so is a steady task's. Otherwise the moments in which it was
  // kept from its CPU would pass for a large power of its own.
  const auto is_held = [&](std::uint32_t column) {
    return !load.own_cpus_vary && columns.steady_cpus.contains(column);
  };
  for (const auto& [column, cpus] : columns.steady_cpus) {
    if (is_held(column)) parts.push_back({column, cpus * window.seconds()});
  }
  for (const Activity& activity : window.activities) {
    if (load.own_cpus_vary) parts.front().noise_seconds += activity.noise_seconds;
    for (const auto& of_member : {columns.paths.of(activity.path), columns.tasks.of(activity.task)}) {
      for (const std::uint32_t column : of_member) {
        if (column != GroupedColumns::none && !is_held(column))
          parts.push_back({column, scale * activity.cpu_seconds, activity.noise_seconds});
      }
    }
  }
  std::sort(parts.begin(), parts.end(),
            [](const ColumnTime& a, const ColumnTime& b) { return a.column < b.column; });
  Stretch stretch{window.seconds(), window.joules};
  stretch.times.reserve(parts.size());
  for (const ColumnTime& part : parts) add_time(stretch.times, part, 1);
  for (const ColumnTime& time : stretch.times)
    stretch.noise_squares += time.noise_seconds * time.noise_seconds;
  return stretch;
}

Stretch combine(const Stretch& a, double a_factor, const Stretch& b, double b_factor) {
  Stretch sum{.seconds = a_factor * a.seconds + b_factor * b.seconds,
              .joules = a_factor * a.joules + b_factor * b.joules,
              .noise_squares = a_factor * a_factor * a.noise_squares + b_factor * b_factor * b.noise_squares};
  sum.times.reserve(a.times.size() + b.times.size());
  auto next = b.times.begin();
  for (const ColumnTime& time : a.times) {
    for (; next != b.times.end() && next->column < time.column; ++next) add_time(sum.times, *next, b_factor);
    add_time(sum.times, time, a_factor);
  }
  for (; next != b.times.end(); ++next) add_time(sum.times, *next, b_factor);
  return sum;
}

template <typename Part, typename ToStretch>
// NOLINTNEXTLINE(misc-no-recursion): it is only as deep as the logarithm of the run's length.
Stretch halve(std::span<const Part> parts, const ToStretch& of_part, std::size_t first_scale,
              const ContrastVisitor& visit) {
  if (parts.size() == 1) return of_part(parts.front());
  const Stretch first = halve(parts.first(parts.size() / 2), of_part, first_scale, visit);
  const Stretch second = halve(parts.subspan(parts.size() / 2), of_part, first_scale, visit);
  const double seconds = first.seconds + second.seconds;
  Stretch contrast = combine(first, second.seconds / seconds, second, -first.seconds / seconds);
  contrast.seconds = first.seconds * second.seconds / seconds;
  visit(first_scale + std::bit_width(parts.size() - 1) - 1, contrast);
  return combine(first, 1, second, 1);
}

}  // namespace

Stretch for_each_contrast(std::span<const Block> blocks, const FitColumns& columns, const MachineLoad& load,
                          const ContrastVisitor& visit) {
  const auto of_block = [&](const Block& block) {
    const double other_cpus =
        load.other_cpus_vary ? block.other_cpu_seconds / block.seconds : load.other_cpus;
    const auto of_window = [&](const Window& window) {
      return to_stretch(window, other_cpus, columns, load);
    };
    return halve(std::span(block.windows), of_window, 0, visit);
  };
  std::size_t most_windows = 0;
  for (const Block& block : blocks) most_windows = std::max(most_windows, block.windows.size());
  return halve(blocks, of_block, std::bit_width(most_windows - 1), visit);
}

}  // namespace joules::attribute
