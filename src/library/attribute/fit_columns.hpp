// The unknown powers of the fit, and the column of each.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "attribute/window.hpp"

namespace joules::attribute {

/// Less time than this says nothing about a power, and its column would only slow the fit.
inline constexpr double least_path_seconds = 0.003;
inline constexpr double least_task_seconds = 0.02;

/// Which paths, and which tasks, are expected to be alike.
struct Likeness {
  /// It must cover every path.
  std::span<const std::uint32_t> leaf_of_path;
  /// A task that it does not cover has no power of its own.
  std::span<const std::uint32_t> kind_of_task;
};

/// The columns of the paths, or of the tasks: one for each group, and after those one for each member.
struct GroupedColumns {
  static constexpr std::uint32_t none = UINT32_MAX;

  /// The group's column and the member's own. Either may be `none`.
  std::array<std::uint32_t, 2> of(std::size_t member) const {
    return member < columns.size() ? columns[member] : std::array{none, none};
  }
  /// How far the member's power lies from the mean, under the solution `x`.
  double watts(std::size_t member, std::span<const double> x) const;

  std::vector<double> cpu_seconds;
  std::vector<std::array<std::uint32_t, 2>> columns;
  std::uint32_t first_group = 0;
  std::uint32_t first_member = 0;
  std::uint32_t end = 0;
};

struct FitColumns {
  static constexpr std::uint32_t static_column = 0;
  static constexpr std::uint32_t mean_column = 1;
  /// This column and all later ones hold differences: others and groups from the mean, members from their
  /// group.
  static constexpr std::uint32_t other_column = 2;

  FitColumns(std::span<const Block> blocks, const Likeness& likeness);

  /// The power of a path, per busy CPU, under the solution `x`.
  double path_watts(std::size_t path, std::span<const double> x) const {
    return x[mean_column] + paths.watts(path, x);
  }
  std::uint32_t count() const { return tasks.end; }

  GroupedColumns paths;
  GroupedColumns tasks;
  /// The tasks' columns that keep about the same number of CPUs busy throughout, each with that number.
  std::map<std::uint32_t, double> steady_cpus;
};

}  // namespace joules::attribute
