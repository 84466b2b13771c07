// Self-contained HTML pages. Their script and styles are in page/.
#pragma once

#include <string>

#include "compare/comparison.hpp"
#include "profile/timeline.hpp"
#include "compare/profile_change.hpp"

namespace joules::format {

inline constexpr std::size_t page_span_count = 240;

/// Also for a run, which has no functions.
std::string profile_page(const profile::Profile& profile, const profile::Timeline& timeline);
std::string change_page(const ProfileChange& change);
std::string comparison_page(const profile::Comparison& comparison);

}  // namespace joules::format
