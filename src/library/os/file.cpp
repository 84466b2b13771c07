#include "os/file.hpp"

#include <array>
#include <cerrno>

namespace joules::os {

std::optional<std::string> read_file(const std::string& path, int* error, std::size_t max_bytes) {
  const auto fail = [error](int code) {
    if (error != nullptr) *error = code;
    return std::nullopt;
  };
  const File file = File::open(path);
  if (!file) return fail(file.open_error());
  if (file.status().size_bytes > max_bytes) return fail(EFBIG);
  std::string content;
  std::array<char, 8192> buffer;
  for (;;) {
    const std::ptrdiff_t count = file.read_waiting(buffer);  // a pipe, as from <(command), is read to its end
    if (count < 0) return fail(static_cast<int>(-count));
    if (count == 0) return content;
    if (content.size() + static_cast<std::size_t>(count) > max_bytes) return fail(EFBIG);
    content.append(buffer.data(), static_cast<std::size_t>(count));
  }
}

std::string describe_read_error(int error, std::size_t max_bytes) {
  return error == EFBIG ? "it is larger than the limit of " + std::to_string(max_bytes >> 20U) + " MiB"
                        : describe_error(error);
}

}  // namespace joules::os
