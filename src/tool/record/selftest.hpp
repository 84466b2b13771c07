#pragma once

#include <functional>

#include "selftest/result.hpp"

namespace joules::record {

/// Takes about `seconds`, and tells what it is about to measure. An NVIDIA GPU takes two thirds of that
/// more. Throws Error if neither the CPU nor such a GPU can be tested.
selftest::Result run_selftest(double seconds, const std::function<void(const std::string&)>& on_next_step);

}  // namespace joules::record
