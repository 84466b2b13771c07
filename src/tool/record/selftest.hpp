#pragma once

#include <functional>

#include "selftest/result.hpp"

namespace joules::record {

/// Takes about `seconds`, and tells what it is about to measure. Throws Error unless the CPU's energy is
/// measured.
selftest::Result run_selftest(double seconds, const std::function<void(const std::string&)>& on_next_step);

}  // namespace joules::record
