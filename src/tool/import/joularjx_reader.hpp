// Result folders that JoularJX wrote.
#pragma once

#include <string>

#include "profile/timeline.hpp"

namespace joules::import {

bool is_joularjx_folder(const std::string& path);

/// For a comparison. It has no time. Throws Error, naming the file and the line.
profile::Run read_joularjx_run(const std::string& path);

/// The profile has no CPU time, and the timeline no stacks. Throws Error, naming the file and the line.
std::pair<profile::Recording, profile::Timeline> read_joularjx_folder(const std::string& path);

}  // namespace joules::import
