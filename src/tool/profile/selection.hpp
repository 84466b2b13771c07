#pragma once

#include "profile/recording.hpp"

namespace joules::profile {

/// Processes and threads as a user names them: each by its id or its name. A list that is empty allows all.
struct Selection {
  std::vector<std::string> processes;
  std::vector<std::string> threads;

  bool is_empty() const { return processes.empty() && threads.empty(); }
};

/// Sets the recording's narrowing and costs. It must have tasks. Throws Error if a word matches none.
void narrow(Recording& recording, const Selection& selection, const WindowFeed& feed);

}  // namespace joules::profile
