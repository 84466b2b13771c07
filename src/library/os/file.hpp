#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace joules::os {

struct FileStatus {
  std::uint64_t size_bytes = 0;
  std::uint64_t inode = 0;
  std::int64_t modified_unix_ns = 0;
  bool is_fifo = false;
  bool is_directory = false;
};

/// Owns a descriptor, or on Windows a handle. Reads return the number of bytes, or minus the errno.
class File {
 public:
  File() = default;
  /// Takes over a descriptor; a negative one records the errno of the call that gave it.
  explicit File(int descriptor) noexcept;
  File(File&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)), error_(other.error_) {}
  File& operator=(File&& other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    std::swap(error_, other.error_);
    return *this;
  }
  ~File();

  /// Never blocks, also on a FIFO without a writer.
  static File open(const std::string& path) noexcept;

  /// A descriptor of nothing, whose inode no other file has.
  static File open_marker() noexcept;

  explicit operator bool() const noexcept { return descriptor_ >= 0; }
  int descriptor() const noexcept { return descriptor_; }
  int open_error() const noexcept { return error_; }

  std::ptrdiff_t read_at(std::span<char> buffer, std::uint64_t offset) const noexcept;
  std::ptrdiff_t read(std::span<char> buffer) const noexcept;
  /// Waits for a pipe that is empty.
  std::ptrdiff_t read_waiting(std::span<char> buffer) const noexcept;
  FileStatus status() const noexcept;

 private:
  int descriptor_ = -1;
  int error_ = 0;
};

inline constexpr std::size_t max_small_file_bytes = 16 << 20;

/// The whole file. On failure `error` gets the errno: EFBIG for a file above `max_bytes`.
std::optional<std::string> read_file(const std::string& path, int* error = nullptr,
                                     std::size_t max_bytes = max_small_file_bytes);
/// The file as UTF-8, decoded by its byte-order mark alone. Throws Error, which ends with `fix`, if given.
std::string read_text(const std::string& path, std::size_t max_bytes = max_small_file_bytes,
                      const std::string& fix = "");

/// Decodes up to `max_bytes` of an open file in the same way, and advances `offset`. Returns 0, or the errno.
int read_text_at(const File& file, std::uint64_t& offset, std::size_t max_bytes, std::string& text);
/// Follows links.
std::optional<FileStatus> status(const std::string& path);
inline bool is_directory(const std::string& path) { return status(path).value_or(FileStatus{}).is_directory; }
/// Sorted names, dangling links included. Empty if the folder cannot be read.
std::vector<std::string> list_directory(const std::string& path);
/// The sorted paths that match a pattern with * and ?.
std::vector<std::string> match_paths(const std::string& pattern);
extern const std::string_view path_separators;
std::string describe_error(int error);

}  // namespace joules::os
