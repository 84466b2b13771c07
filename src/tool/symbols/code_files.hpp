// The two kinds of file in which a runtime names the code that it generates. Either may be read while it is
// written, and may hold anything.
#pragma once

#include <cstdint>
#include <string>

#include "os/file.hpp"
#include "symbols/code_map.hpp"

namespace joules::symbols {

class CodeFileReader {
 public:
  enum class Format : std::uint8_t { perf_map, jitdump };

  explicit CodeFileReader(Format format) : format_(format) {}

  /// Reads the whole entries that the file has gained. If it was written anew, as a JVM's map is each time,
  /// they take the place of all earlier ones. `modified_ns` is on the monotonic clock.
  void read(const os::File& file, std::int64_t modified_ns);
  /// Passes over what the file holds now, which an earlier process wrote.
  void skip(const os::File& file);

  CodeMap& map() { return map_; }
  /// What is wrong with the file, such as "is no jitdump"; empty if nothing is.
  const std::string& fault() const { return fault_; }

 private:
  bool has_only_grown(const os::File& file, const os::FileStatus& now) const;
  std::string tail_of(const os::File& file) const;
  void read_lines(const os::File& file, std::uint64_t size_bytes, std::int64_t modified_ns);
  void read_records(const os::File& file, std::uint64_t size_bytes, std::int64_t modified_ns);
  bool read_header(const os::File& file);

  Format format_;
  CodeMap map_;
  std::string fault_;
  os::FileStatus seen_;
  std::uint64_t offset_ = 0;
  /// The last bytes before the offset.
  std::string tail_;
  bool is_in_long_line_ = false;
  bool has_monotonic_times_ = false;
};

}  // namespace joules::symbols
