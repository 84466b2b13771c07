#include <dirent.h>
#include <fcntl.h>
#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <memory>
#include <system_error>

#include "os/file.hpp"
#include "os/posix.hpp"

namespace joules::os {
namespace {

FileStatus to_status(const struct stat& info) {
  const timespec modified = posix::modified_time(info);
  return {.size_bytes = static_cast<std::uint64_t>(info.st_size),
          .inode = info.st_ino,
          .modified_unix_ns = modified.tv_sec * 1'000'000'000 + modified.tv_nsec,
          .is_fifo = S_ISFIFO(info.st_mode),
          .is_directory = S_ISDIR(info.st_mode)};
}

template <typename Call>
inline std::ptrdiff_t retry_interrupted(Call call) {
  for (;;) {
    const std::ptrdiff_t count = call();
    if (count >= 0) return count;
    if (errno != EINTR) return -errno;
  }
}

}  // namespace

File::File(int descriptor) noexcept : descriptor_(descriptor), error_(descriptor < 0 ? errno : 0) {}

File::~File() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

File File::open(const std::string& path) noexcept {
  return File(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));
}

File File::open_marker() noexcept {
  std::array<int, 2> ends = {-1, -1};
  if (posix::open_pipe(ends)) ::close(ends[1]);
  return File(ends[0]);
}

std::ptrdiff_t File::read_at(std::span<char> buffer, std::uint64_t offset) const noexcept {
  return retry_interrupted(
      [&] { return ::pread(descriptor_, buffer.data(), buffer.size(), static_cast<off_t>(offset)); });
}

std::ptrdiff_t File::read(std::span<char> buffer) const noexcept {
  return retry_interrupted([&] { return ::read(descriptor_, buffer.data(), buffer.size()); });
}

std::ptrdiff_t File::read_waiting(std::span<char> buffer) const noexcept {
  const std::ptrdiff_t count = read(buffer);
  if (count != -EAGAIN) return count;
  ::fcntl(descriptor_, F_SETFL, 0);
  return read(buffer);
}

FileStatus File::status() const noexcept {
  struct stat info{};
  return ::fstat(descriptor_, &info) == 0 ? to_status(info) : FileStatus{};
}

std::optional<FileStatus> status(const std::string& path) {
  struct stat info{};
  if (::stat(path.c_str(), &info) != 0) return std::nullopt;
  return to_status(info);
}

std::vector<std::string> list_directory(const std::string& path) {
  std::vector<std::string> names;
  const std::unique_ptr<DIR, int (*)(DIR*)> directory(::opendir(path.c_str()), ::closedir);
  if (!directory) return names;
  while (const dirent* entry = ::readdir(directory.get())) {
    std::string name = entry->d_name;
    if (name != "." && name != "..") names.push_back(std::move(name));
  }
  std::sort(names.begin(), names.end());
  return names;
}

std::vector<std::string> match_paths(const std::string& pattern) {
  std::vector<std::string> paths;
  glob_t matches{};
  if (::glob(pattern.c_str(), 0, nullptr, &matches) == 0)
    paths.assign(matches.gl_pathv, matches.gl_pathv + matches.gl_pathc);
  ::globfree(&matches);
  return paths;
}

const std::string_view path_separators = "/";

std::string describe_error(int error) { return std::generic_category().message(error); }

}  // namespace joules::os
