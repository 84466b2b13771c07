#pragma once

#include "workflow/commands.hpp"
#include "workflow/console.hpp"

namespace joules::workflow {

/// What `compare --from` compares, named and with its references first. It also serves --export-runs.
/// Throws Error.
compare::Trial read_saved_trial(const CompareRequest& request, Exports& exports);

}  // namespace joules::workflow
