#include "os/file.hpp"

#include <algorithm>
#include <array>
#include <cerrno>

#include "joules/joules.hpp"
#include "text/encoding.hpp"
#include "text/strings.hpp"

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

std::string read_text(const std::string& path, std::size_t max_bytes, const std::string& fix) {
  int error = 0;
  if (const auto bytes = read_file(path, &error, max_bytes)) {
    const std::string_view mark = text::byte_order_mark(*bytes);
    return text::decode(std::string_view(*bytes).substr(mark.size()), mark);
  }
  throw Error("cannot read " + text::quoted(path) + ": " +
              (error == EFBIG ? "it is larger than the limit of " + std::to_string(max_bytes >> 20U) + " MiB"
                              : describe_error(error)) +
              (fix.empty() ? "" : "; " + fix));
}

int read_text_at(const File& file, std::uint64_t& offset, std::size_t max_bytes, std::string& text) {
  std::array<char, 3> start{};
  file.read_at(start, 0);
  const std::string_view mark = text::byte_order_mark({start.data(), start.size()});
  const std::size_t unit_bytes = mark.size() == 2 ? 2 : 1;
  offset = std::max<std::uint64_t>(offset - offset % unit_bytes, mark.size());
  std::string bytes(max_bytes, '\0');
  const std::ptrdiff_t count = file.read_at(bytes, offset);
  if (count < 0) return static_cast<int>(-count);
  bytes.resize(count - count % unit_bytes);
  offset += bytes.size();
  text = text::decode(bytes, mark);
  return 0;
}

}  // namespace joules::os
