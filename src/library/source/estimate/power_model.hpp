#pragma once

#include <string>
#include <vector>

#include "source/cpu/cpu_info.hpp"
#include "source/settings.hpp"

namespace joules::source {

struct CurvePoint {
  double load = 0;  ///< 0 to 1, over all CPUs
  double watts = 0;
};

/// The estimate's curve, and the inputs that it was made from.
struct PowerModel {
  /// By rising load, from 0 to 1.
  std::vector<CurvePoint> curve;
  /// Where the scale came from: "cpu name", "thread count", "JOULES_TDP" or "calibration".
  std::string basis;
  /// NaN if calibrated.
  double tdp_watts_per_socket = 0;
  /// How many processors' worth of power is counted: a fraction in a guest.
  double processors = 1;
  std::string calibration_file;
  std::vector<std::string> warnings;

  double watts_at(double load) const noexcept;
  /// A phrase such as "CPU load and a TDP of 65 W guessed from the CPU's name".
  std::string describe() const;
};

/// Throws Error if JOULES_CALIBRATION names a file that cannot be used.
PowerModel make_power_model(const Settings& settings, const CpuInfo& cpu);

}  // namespace joules::source
