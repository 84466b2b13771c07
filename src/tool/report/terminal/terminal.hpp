// A profile with its costs, as JSON and for the terminal.
#pragma once

#include <span>
#include <string>

#include "profile/profile.hpp"

namespace joules::format {

std::string profile_json(const profile::Profile& profile);

/// The run, then the top functions of `app` and `all`, without the warnings.
std::string profile_text(const profile::Profile& profile, std::size_t row_count, std::size_t columns);

/// One line on the last `seconds` of a profile that is still growing.
std::string progress_text(const profile::Profile& profile, std::span<const profile::SiteCost> recent,
                          double seconds);

}  // namespace joules::format
