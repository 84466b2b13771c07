#pragma once

#include <string>

#include "record/calibrate.hpp"

namespace joules::format {

std::string calibration_text(const source::Calibration& calibration);
std::string calibration_json(const experiment::CalibrationResult& result, const std::string& path);

}  // namespace joules::format
