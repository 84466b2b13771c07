#pragma once

#include <functional>

#include "selftest/result.hpp"
#include "source/sensor.hpp"

namespace joules::record {

/// Tests one NVIDIA GPU, in about two thirds of `seconds`, and at least 13 s. Throws Error if it cannot.
selftest::GpuResult run_gpu_selftest(const source::Channel& gpu, double seconds,
                                     const std::function<void(const std::string&)>& on_next_step);

}  // namespace joules::record
