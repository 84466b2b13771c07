#include <array>
#include <cerrno>
#include <new>
#include <system_error>

#include "os/windows.hpp"

namespace joules::os {
namespace {

constexpr int first_windows_error = 0x10000;

}  // namespace

std::wstring to_wide(std::string_view utf8) {
  std::wstring wide(utf8.size(), L'\0');
  wide.resize(::MultiByteToWideChar(CP_UTF8, 0, utf8.data(), static_cast<int>(utf8.size()), wide.data(),
                                    static_cast<int>(wide.size())));
  return wide;
}

std::string to_utf8(std::wstring_view wide) {
  std::string utf8(3 * wide.size(), '\0');
  utf8.resize(::WideCharToMultiByte(CP_UTF8, 0, wide.data(), static_cast<int>(wide.size()), utf8.data(),
                                    static_cast<int>(utf8.size()), nullptr, nullptr));
  return utf8;
}

std::wstring to_wide_path(const std::string& utf8) {
  constexpr DWORD longest_plain_folder = MAX_PATH - 12;
  std::wstring path = to_wide(utf8);
  const DWORD size = ::GetFullPathNameW(path.c_str(), 0, nullptr, nullptr);
  if (size < longest_plain_folder) return path;
  std::wstring full(size, L'\0');
  full.resize(::GetFullPathNameW(path.c_str(), size, full.data(), nullptr));
  if (full.starts_with(LR"(\\?\)") || full.starts_with(LR"(\\.\)")) return full;
  return full.starts_with(LR"(\\)") ? LR"(\\?\UNC)" + full.substr(1) : LR"(\\?\)" + full;
}

int last_error() noexcept {
  const DWORD error = ::GetLastError();
  switch (error) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_DRIVE:
      return ENOENT;
    case ERROR_ACCESS_DENIED:
      return EACCES;
    case ERROR_WRITE_PROTECT:
      return EROFS;
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS:
      return EEXIST;
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL:
      return ENOSPC;
    case ERROR_SHARING_VIOLATION:
    case ERROR_LOCK_VIOLATION:
      return EBUSY;
    case ERROR_NOT_ENOUGH_MEMORY:
      return ENOMEM;
    default:
      return first_windows_error + static_cast<int>(error & 0xFFFFU);
  }
}

std::string describe_error(int error) {
  if (error == EBUSY) return "Another program has it open";
  if (error < first_windows_error) return std::generic_category().message(error);
  const DWORD code = error - first_windows_error;
  std::array<wchar_t, 512> text{};
  const DWORD size = ::FormatMessageW(
      FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK, nullptr,
      code, 0, text.data(), static_cast<DWORD>(text.size()), nullptr);
  std::string message = to_utf8({text.data(), size});
  message.erase(message.find_last_not_of(". \r\n") + 1);
  return message + (message.empty() ? "" : " ") + "(Windows error " + std::to_string(code) + ")";
}

File open_shared(const std::string& path, DWORD access, DWORD disposition, DWORD flags) noexcept {
  try {
    return adopt(::CreateFileW(to_wide_path(path).c_str(), access,
                               FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr, disposition,
                               flags, nullptr));
  } catch (const std::bad_alloc&) {
    ::SetLastError(ERROR_NOT_ENOUGH_MEMORY);
    return adopt(nullptr);
  }
}

std::int64_t cpu_ns_of_process(HANDLE process) noexcept {
  FILETIME start, end, kernel, user;
  return ::GetProcessTimes(process, &start, &end, &kernel, &user) ? to_ns(kernel) + to_ns(user) : 0;
}

void pin_this_module() noexcept {
  static const wchar_t inside_this_module = 0;
  HMODULE module = nullptr;
  ::GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                       &inside_this_module, &module);
}

}  // namespace joules::os
