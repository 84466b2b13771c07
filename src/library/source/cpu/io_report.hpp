// The "Energy Model" channels of Apple silicon, through macOS's private IOReport library.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "source/sensor.hpp"

namespace joules::source::io_report {

struct ChannelValue {
  std::string name;
  std::string unit;
  /// The energy counts from some time in the past.
  std::int64_t energy = 0;
};

/// Every channel's present value; none on failure.
using Sampler = std::function<std::vector<ChannelValue>()>;

/// macOS 27 may publish the CPU's energy only every 2.1 s, or never.
inline constexpr double longest_step_seconds = 2.5;

/// Waits up to `patience_seconds` for the CPU's channel to move.
Finding find_in(Sampler sampler, double patience_seconds = longest_step_seconds);

}  // namespace joules::source::io_report
