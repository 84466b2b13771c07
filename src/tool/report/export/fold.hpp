#pragma once

#include <functional>
#include <optional>

#include "profile/view.hpp"

namespace joules::report {

/// In a file that is bounded, the row of all that is left out.
inline constexpr const char* rest_name = "[rest]";
/// Its number among the functions.
inline constexpr std::uint32_t rest_function = UINT32_MAX;
/// The most that a row takes beside its names.
inline constexpr std::size_t row_frame_bytes = 20;

/// Ranks what a bounded file keeps. Without energy, that goes by time.
inline double weight_of(const profile::Cost& cost) {
  return std::isnan(cost.joules) ? cost.cpu_seconds : cost.joules;
}

/// The heaviest part of a tree whose rows fit into `max_bytes`. The callees that a frame loses become one,
/// rest_function, so every frame keeps its own and its total cost. Nothing if the whole tree fits.
std::optional<profile::CallTree> fold(const profile::CallTree& tree,
                                      const std::function<std::size_t(std::uint32_t function)>& name_bytes,
                                      std::size_t max_bytes);

}  // namespace joules::report
