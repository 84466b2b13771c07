// Whether two profiles did the same amount of work, without which their difference means little.
#pragma once

#include "profile/difference.hpp"
#include "profile/run.hpp"

namespace joules::compare {

inline constexpr const char* unequal_work_code = "unequal_work";
inline constexpr const char* unknown_work_code = "unknown_work";

/// At most one warning. Where neither run declared its work, it goes by their arguments and their CPU times.
domain::Warnings work_warnings(const profile::Run& before, const profile::Run& after,
                               const profile::Difference& difference);

}  // namespace joules::compare
