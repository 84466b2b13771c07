#pragma once

#include <optional>

#include "os/file.hpp"
#include "os/machine.hpp"
#include "source/settings.hpp"

namespace joules::source {

using os::CpuTime;

/// The first line of /proc/stat, kept open, or the answer of a system that has no such file.
class CpuTimeReader {
 public:
  explicit CpuTimeReader(const Settings& settings);
  std::optional<CpuTime> read() const noexcept;
  /// Linux times idleness exactly, but only samples who is busy at each tick.
  bool is_idle_time_exact() const { return origin_ == Origin::linux_kernel; }

 private:
  enum class Origin { linux_kernel, system_call, file_under_root };

  Origin origin_ = Origin::file_under_root;
  os::File file_;
  double seconds_per_tick_ = 0.01;
};

}  // namespace joules::source
