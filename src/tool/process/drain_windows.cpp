#include "os/windows.hpp"
#include "process/drain.hpp"

namespace joules::process {

std::pair<os::File, os::File> Drain::open_pipe() {
  HANDLE read_end = nullptr;
  HANDLE write_end = nullptr;
  if (!::CreatePipe(&read_end, &write_end, nullptr, 0)) return {};
  return {os::adopt(read_end), os::adopt(write_end)};
}

// Here such a write only fails.
void Drain::bequeath(const os::File& /*read_end*/) {}

}  // namespace joules::process
