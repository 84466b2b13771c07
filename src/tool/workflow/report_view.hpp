#pragma once

#include "workflow/commands.hpp"
#include "workflow/saved_result.hpp"

namespace joules::workflow {

/// What `joules report` prints of one result, without its warnings. Throws Error if it lacks what is asked
/// for.
std::string terminal_view(const ReportRequest& request, SavedResult& result);

}  // namespace joules::workflow
