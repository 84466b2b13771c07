#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace joules::report {

/// The source files that a profile names, as they are on this machine now.
class SourceFiles {
 public:
  struct File {
    /// Printable, with spaces for tabs. None if the file is not at hand.
    std::vector<std::string> lines;
    /// It was saved after the program was profiled, so its lines may have moved.
    bool is_newer = false;
  };

  explicit SourceFiles(std::int64_t profile_unix_ns) : profile_unix_ns_(profile_unix_ns) {}
  const File& at(const std::string& path);

 private:
  std::int64_t profile_unix_ns_;
  std::map<std::string, File> files_;
};

}  // namespace joules::report
