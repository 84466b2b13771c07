#pragma once

#include <optional>

#include "attribute/kernel_binner.hpp"

namespace joules::record {

/// Finds the moments at which a GPU's energy steps, with few readings: those may cost milliseconds each.
class StepFinder {
 public:
  /// The first reading. A gauge's integral moves at every one, and tells of a step earlier.
  StepFinder(std::int64_t now_ns, double joules, bool is_gauge);

  /// When it wants the next reading.
  std::int64_t due_ns() const { return due_ns_; }
  /// The step that has ended, if this reading is close enough to the one before to tell when.
  std::optional<attribute::SensorStep> add(std::int64_t now_ns, double joules);

 private:
  bool is_gauge_;
  std::optional<std::int64_t> step_start_ns_;
  double step_start_joules_;
  std::int64_t first_ns_;
  std::int64_t read_ns_;
  double read_joules_;
  std::int64_t due_ns_;
};

}  // namespace joules::record
