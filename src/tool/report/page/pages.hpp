// Self-contained HTML pages. Their script and styles are in page/.
#pragma once

#include <string>

#include "compare/comparison.hpp"
#include "compare/profile_change.hpp"
#include "profile/timeline.hpp"
#include "report/caption.hpp"

namespace joules::report {

inline constexpr std::size_t page_span_count = 240;

/// It also shows a run, which has no functions.
std::string profile_page(const Result& result, const profile::Timeline& timeline);
std::string change_page(const compare::ProfileChange& change);
std::string comparison_page(const compare::Comparison& comparison);

}  // namespace joules::report
