#include "os/windows.hpp"
#include "process/quiet_streams.hpp"

namespace joules::process {

const char* const QuietStreams::null_device = "NUL";

os::File QuietStreams::open(const std::string& path, Use use) {
  return use == Use::read ? os::File::open(path)
                          : os::open_shared(path, GENERIC_READ | GENERIC_WRITE, OPEN_EXISTING);
}

}  // namespace joules::process
