#include "report/terminal/source_files.hpp"

#include "joules/joules.hpp"
#include "os/file.hpp"
#include "text/encoding.hpp"
#include "text/strings.hpp"

namespace joules::report {

const SourceFiles::File& SourceFiles::at(const std::string& path) {
  const auto [entry, is_new] = files_.try_emplace(path);
  File& file = entry->second;
  // A device or a pipe has no size, and reading one could disturb it.
  const auto status = is_new ? os::status(path) : std::nullopt;
  if (!status || status->size_bytes == 0) return file;
  file.is_newer = status->modified_unix_ns > profile_unix_ns_;
  try {
    const std::string content = os::read_text(path);
    for (const std::string_view line : text::lines(content))
      file.lines.push_back(text::printable(text::replace_all(line, "\t", "    ")));
  } catch (const Error&) {
    file.lines.clear();
  }
  return file;
}

}  // namespace joules::report
