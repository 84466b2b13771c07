// The file that `joules calibrate` writes and the estimate reads.
#pragma once

#include <string>
#include <vector>

#include "domain/context.hpp"
#include "source/settings.hpp"

namespace joules::source {

struct Calibration {
  std::string cpu;
  int sockets = 1;
  int threads = 1;
  /// CPU + DRAM power of the whole machine; the first point is its idle power.
  std::vector<domain::CurvePoint> curve;
};

struct CalibrationResult {
  Calibration calibration;
  domain::Warnings warnings;
  domain::Context context;
};

std::string system_calibration_file(const Settings& settings);

/// Throws Error, naming the line and the fix.
Calibration load_calibration(const std::string& path);
std::string format_calibration(const Calibration& calibration);

}  // namespace joules::source
