#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "meter/launcher.hpp"
#include "meter/window_reader.hpp"
#include "profile/slice.hpp"

namespace joules::record {

/// Measures the machine from construction to finish(), in slices that add up to the whole.
class MachineWatch {
 public:
  explicit MachineWatch(const std::shared_ptr<meter::Machine>& machine);

  std::int64_t start_ns() const { return reader_.start_ns(); }
  /// The readable domains, in the order of Slice::domain_joules.
  static std::vector<std::string> domain_names(const meter::Machine& machine);

  /// When to poll. A node's ranks all do so at the same moments, so that their slices can be merged without
  /// blur.
  std::int64_t aligned_ns(std::int64_t due_ns, std::int64_t grid_ns) const {
    return is_rank_ ? (due_ns + grid_ns / 2) / grid_ns * grid_ns : due_ns;
  }
  /// Nothing until the CPU's counters have moved, so that slices end on the steps of a slow source.
  std::optional<profile::Slice> poll();
  profile::Slice finish();
  Measurement result() const { return reader_.intervals().result(); }

 private:
  profile::Slice close_slice();

  bool is_rank_ = meter::find_rank().has_value();
  std::vector<std::string> domain_names_;
  std::vector<std::size_t> domain_of_sensor_;
  meter::WindowReader reader_;
  std::int64_t own_cpu_ns_;
};

}  // namespace joules::record
