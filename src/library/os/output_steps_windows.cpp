#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <random>

#include "os/output_steps.hpp"
#include "os/windows.hpp"

namespace joules::os {
namespace {

constexpr std::size_t most_units_a_write = 1U << 20U;

HANDLE handle_of_stream(Stream stream) {
  return ::GetStdHandle(stream == Stream::out ? STD_OUTPUT_HANDLE : STD_ERROR_HANDLE);
}

template <typename Unit, typename Write>
int write_units(std::basic_string_view<Unit> rest, Write write) {
  for (DWORD count = 0; !rest.empty(); rest.remove_prefix(count)) {
    if (!write(rest.data(), static_cast<DWORD>(std::min(rest.size(), most_units_a_write)), &count))
      return last_error();
  }
  return 0;
}

// A console takes UTF-16 whatever its code page.
int write_to(HANDLE handle, std::string_view content) {
  if (DWORD mode = 0; ::GetFileType(handle) == FILE_TYPE_CHAR && ::GetConsoleMode(handle, &mode)) {
    return write_units<wchar_t>(to_wide(content), [&](const wchar_t* units, DWORD size, DWORD* count) {
      return ::WriteConsoleW(handle, units, size, count, nullptr);
    });
  }
  return write_units(content, [&](const char* bytes, DWORD size, DWORD* count) {
    return ::WriteFile(handle, bytes, size, count, nullptr);
  });
}

// Such as NUL, CON or \\.\pipe\name.
bool names_device(const std::wstring& path) {
  std::array<wchar_t, MAX_PATH> full{};
  ::GetFullPathNameW(path.c_str(), MAX_PATH, full.data(), nullptr);
  return std::wstring_view(full.data()).starts_with(LR"(\\.\)");
}

}  // namespace

void print(Stream stream, std::string_view text) {
  std::fflush(stream == Stream::out ? stdout : stderr);
  write_to(handle_of_stream(stream), text);
}

File steps::create_new(const std::string& path, Owner /*owner*/) {
  return open_shared(path, GENERIC_WRITE, CREATE_NEW);
}

File steps::open_for_writing(const std::string& path, OutputFile::Existing existing) {
  if (names_device(to_wide(path))) return open_shared(path, GENERIC_WRITE, OPEN_EXISTING);
  return existing == OutputFile::Existing::append ? open_shared(path, FILE_APPEND_DATA, OPEN_ALWAYS)
                                                  : open_shared(path, GENERIC_WRITE, CREATE_ALWAYS);
}

File steps::duplicate(Stream stream) {
  HANDLE copy = nullptr;
  ::DuplicateHandle(::GetCurrentProcess(), handle_of_stream(stream), ::GetCurrentProcess(), &copy, 0, FALSE,
                    DUPLICATE_SAME_ACCESS);
  return adopt(copy);
}

int steps::write_all(const File& file, std::string_view content) {
  return write_to(handle_of(file), content);
}

steps::Target steps::examine(const std::string& path, const std::string& /*folder*/) {
  if (names_device(to_wide(path))) return {.must_write_in_place = true};
  const DWORD attributes = ::GetFileAttributesW(to_wide_path(path).c_str());
  if (attributes == INVALID_FILE_ATTRIBUTES)
    return {.error = ::GetLastError() == ERROR_INVALID_NAME ? last_error() : 0};
  if ((attributes & FILE_ATTRIBUTE_DIRECTORY) != 0) return {.error = EISDIR};
  // This is where a file that a spreadsheet holds open fails.
  return {.error = open_shared(path, GENERIC_WRITE, OPEN_EXISTING).open_error(),
          .must_write_in_place = (attributes & FILE_ATTRIBUTE_REPARSE_POINT) != 0};
}

// A file takes its folder's.
void steps::copy_permissions(const std::string& /*path*/, const File& /*draft*/) {}

int steps::rename(const std::string& from, const std::string& to) {
  // A virus scanner or a reader may hold either file for a moment.
  for (int tries = 1;; ++tries, ::Sleep(20)) {
    if (::MoveFileExW(to_wide_path(from).c_str(), to_wide_path(to).c_str(), MOVEFILE_REPLACE_EXISTING))
      return 0;
    const int error = last_error();
    if (error != EACCES && error != EBUSY) return error;
    if (tries == 25) return EBUSY;
  }
}

void steps::remove(const std::string& path) { ::DeleteFileW(to_wide_path(path).c_str()); }

int steps::make_directory(const std::string& path, Owner /*owner*/) {
  return ::CreateDirectoryW(to_wide_path(path).c_str(), nullptr) ? 0 : last_error();
}

// The folder is the user's own.
int steps::make_temporary(std::string& path) {
  std::array<wchar_t, MAX_PATH + 2> folder{};
  ::GetTempPathW(MAX_PATH + 1, folder.data());
  for (std::random_device random;;) {
    path = to_utf8(folder.data()) + "joules-" + std::to_string(random());
    if (const int error = create_new(path, Owner::caller).open_error(); error != EEXIST) return error;
  }
}

}  // namespace joules::os
