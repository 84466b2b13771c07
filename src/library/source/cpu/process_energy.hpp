// The CPU energy that macOS's kernel charges to each process, added up over those that this user may see.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "source/sensor.hpp"

namespace joules::source::process_energy {

struct Process {
  int id = 0;
  /// The unit does not matter: it only tells a process from an earlier one of the same id.
  std::uint64_t start_time = 0;
  std::uint64_t nanojoules = 0;
};

Finding find_in(std::function<std::vector<Process>()> list_processes);

}  // namespace joules::source::process_energy
