#pragma once

#include "profile/profile.hpp"

namespace joules::record {

inline constexpr double max_frequency_hz = 10'000;

struct ProfileOptions {
  /// It may be empty if MeasureOptions names processes.
  std::vector<std::string> command;

  /// Without it, the rate suits the number of busy CPUs.
  std::optional<double> frequency_hz;
  double delay_seconds = 0;
  double duration_seconds = INFINITY;
  /// "perf", "signal", or empty to choose.
  std::string sampler;
  profile::Attribution attribution = profile::Attribution::fit;
  std::vector<std::string> filters;
  std::vector<std::string> debug_folders;
  /// Once the measurement is over, a server is asked for the names that are missing.
  bool asks_debuginfod = false;
  /// Runtimes are made to name the code that they generate.
  bool names_generated_code = false;
  bool traces_gpu_kernels = false;
};

}  // namespace joules::record
