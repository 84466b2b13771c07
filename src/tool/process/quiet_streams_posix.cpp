#include <fcntl.h>

#include "process/quiet_streams.hpp"

namespace joules::process {

const char* const QuietStreams::null_device = "/dev/null";

os::File QuietStreams::open(const std::string& path, Use use) {
  return os::File(
      ::open(path.c_str(), (use == Use::read ? O_RDONLY : O_RDWR | O_APPEND) | O_CLOEXEC | O_NOCTTY));
}

}  // namespace joules::process
