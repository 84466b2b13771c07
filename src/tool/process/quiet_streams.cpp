#include "process/quiet_streams.hpp"

#include <algorithm>

#include "text/encoding.hpp"
#include "text/strings.hpp"

namespace joules::process {
namespace {

constexpr std::uint64_t tail_bytes = 4096;

}  // namespace

os::File QuietStreams::open_or_throw(const std::string& path, Use use) {
  os::File file = open(path, use);
  if (file && !file.status().is_directory) return file;
  throw Error("cannot open " + text::quoted(path) + ": " +
              (file ? "it is a folder" : os::describe_error(file.open_error())) + "; check the path");
}

QuietStreams::QuietStreams(Launch& launch, const std::string& input_path, bool show_output)
    : input_(open_or_throw(input_path.empty() ? null_device : input_path, Use::read)) {
  launch.input = input_.descriptor();
  if (show_output) return;
  output_ = open_or_throw(null_device, Use::write_and_read);
  error_ = open_or_throw(os::TemporaryFile().path(), Use::write_and_read);
  launch.output = output_.descriptor();
  launch.error = error_.descriptor();
}

std::string QuietStreams::error_tail() const {
  if (!error_) return "";
  const std::uint64_t size = error_.status().size_bytes;
  std::string bytes(std::min(size, tail_bytes), '\0');
  bytes.resize(std::max<std::ptrdiff_t>(0, error_.read_at(bytes, size - bytes.size())));
  std::string tail = size > tail_bytes ? "\n  …" : "";
  for (const std::string_view line : text::lines(bytes)) tail += "\n  " + text::printable(line);
  return tail;
}

}  // namespace joules::process
