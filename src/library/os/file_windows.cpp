#include <algorithm>
#include <cerrno>

#include "os/file.hpp"
#include "os/windows.hpp"

namespace joules::os {
namespace {

constexpr std::int64_t unix_epoch_in_100_ns = 116'444'736'000'000'000;
constexpr std::size_t most_bytes_a_call = 1U << 30U;

std::int64_t join_halves(DWORD high, DWORD low) {
  return static_cast<std::int64_t>(std::uint64_t{high} << 32U | low);
}

std::ptrdiff_t failed_read(const File& file) {
  if (::GetLastError() == ERROR_HANDLE_EOF || ::GetLastError() == ERROR_BROKEN_PIPE) return 0;
  const int error = last_error();
  return file.status().is_directory ? -EISDIR : -error;
}

std::ptrdiff_t read_from(const File& file, std::span<char> buffer, OVERLAPPED* position) {
  DWORD count = 0;
  const auto wanted = static_cast<DWORD>(std::min(buffer.size(), most_bytes_a_call));
  if (::ReadFile(handle_of(file), buffer.data(), wanted, &count, position)) return count;
  return ::GetLastError() == ERROR_MORE_DATA ? static_cast<std::ptrdiff_t>(count) : failed_read(file);
}

// Folders open only with this flag.
File open_existing(const std::string& path, DWORD access) {
  return open_shared(path, access, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
}

}  // namespace

File::File(int descriptor) noexcept : descriptor_(descriptor), error_(descriptor < 0 ? last_error() : 0) {}

File::~File() {
  if (descriptor_ >= 0) ::CloseHandle(handle_of(*this));
}

File File::open(const std::string& path) noexcept { return open_existing(path, GENERIC_READ); }

// No Windows program closes the handles that it does not know.
File File::open_marker() noexcept { return {}; }

std::ptrdiff_t File::read_at(std::span<char> buffer, std::uint64_t offset) const noexcept {
  if (!*this) return -EBADF;
  if (::GetFileType(handle_of(*this)) == FILE_TYPE_PIPE) return -ESPIPE;
  OVERLAPPED position{};
  position.Offset = static_cast<DWORD>(offset);
  position.OffsetHigh = static_cast<DWORD>(offset >> 32U);
  return read_from(*this, buffer, &position);
}

std::ptrdiff_t File::read(std::span<char> buffer) const noexcept {
  if (*this && ::GetFileType(handle_of(*this)) == FILE_TYPE_PIPE) {
    DWORD waiting_bytes = 0;
    if (!::PeekNamedPipe(handle_of(*this), nullptr, 0, nullptr, &waiting_bytes, nullptr))
      return failed_read(*this);
    if (waiting_bytes == 0) return -EAGAIN;
  }
  return read_waiting(buffer);
}

std::ptrdiff_t File::read_waiting(std::span<char> buffer) const noexcept {
  return *this ? read_from(*this, buffer, nullptr) : -EBADF;
}

FileStatus File::status() const noexcept {
  if (!*this) return {};
  if (::GetFileType(handle_of(*this)) == FILE_TYPE_PIPE) return {.is_fifo = true};
  BY_HANDLE_FILE_INFORMATION info{};
  if (!::GetFileInformationByHandle(handle_of(*this), &info)) return {};
  const std::int64_t modified_100_ns =
      join_halves(info.ftLastWriteTime.dwHighDateTime, info.ftLastWriteTime.dwLowDateTime);
  return {.size_bytes = static_cast<std::uint64_t>(join_halves(info.nFileSizeHigh, info.nFileSizeLow)),
          .inode = static_cast<std::uint64_t>(join_halves(info.nFileIndexHigh, info.nFileIndexLow)),
          .modified_unix_ns = 100 * std::max<std::int64_t>(0, modified_100_ns - unix_epoch_in_100_ns),
          .is_directory = (info.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0};
}

std::optional<FileStatus> status(const std::string& path) {
  const File file = open_existing(path, FILE_READ_ATTRIBUTES);
  return file ? std::optional(file.status()) : std::nullopt;
}

namespace {

std::vector<std::string> names_like(const std::string& pattern) {
  std::vector<std::string> names;
  WIN32_FIND_DATAW entry;
  HANDLE search = ::FindFirstFileW(to_wide_path(pattern).c_str(), &entry);
  if (search == INVALID_HANDLE_VALUE) return names;
  do {
    std::string name = to_utf8(entry.cFileName);
    if (name != "." && name != "..") names.push_back(std::move(name));
  } while (::FindNextFileW(search, &entry));
  ::FindClose(search);
  std::sort(names.begin(), names.end());
  return names;
}

}  // namespace

std::vector<std::string> list_directory(const std::string& path) {
  if (path.empty()) return {};
  return names_like(path + (path.ends_with('/') || path.ends_with('\\') ? "*" : "/*"));
}

// Windows matches only the last part of a path, so the folders before it are matched first.
std::vector<std::string> match_paths(const std::string& pattern) {
  const std::string folder = pattern.substr(0, pattern.find_last_of(path_separators) + 1);
  std::vector<std::string> folders = {folder};
  if (folder.find_first_of("*?") != std::string::npos) {
    folders = match_paths(folder.substr(0, folder.size() - 1));
    for (std::string& match : folders) match += folder.back();
  }
  std::vector<std::string> paths;
  for (const std::string& match : folders) {
    for (const std::string& name : names_like(match + pattern.substr(folder.size())))
      paths.push_back(match + name);
  }
  return paths;
}

const std::string_view path_separators = "/\\";

}  // namespace joules::os
