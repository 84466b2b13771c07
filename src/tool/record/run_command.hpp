#pragma once

#include "process/child.hpp"
#include "profile/run.hpp"
#include "record/preparation.hpp"
#include "record/run_observer.hpp"

namespace joules::record {

/// Runs the command to its end. Throws LaunchError if it cannot start.
profile::Run run_command(const Setup& setup, process::Launch launch, RunObserver* observer = nullptr);

}  // namespace joules::record
