// Helpers for the files that only Windows builds.
#pragma once

#ifndef WIN32_LEAN_AND_MEAN
#define WIN32_LEAN_AND_MEAN
#endif
#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <windows.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "os/file.hpp"

namespace joules::os {

std::wstring to_wide(std::string_view utf8);
std::string to_utf8(std::wstring_view wide);
/// In the form that is not limited to 260 characters, if it is that long.
std::wstring to_wide_path(const std::string& utf8);

/// GetLastError() as an errno, or else as another positive number that describe_error knows.
int last_error() noexcept;

/// Takes over a handle of any kind; a null or invalid one records the last error. Handles have 32 bits that
/// matter, also on 64-bit Windows.
inline File adopt(HANDLE handle) noexcept { return File(handle != nullptr ? HandleToLong(handle) : -1); }
inline HANDLE handle_of(int descriptor) noexcept { return LongToHandle(descriptor); }
inline HANDLE handle_of(const File& file) noexcept { return handle_of(file.descriptor()); }

/// Others may still read, write, rename and remove the file.
File open_shared(const std::string& path, DWORD access, DWORD disposition, DWORD flags = 0) noexcept;

constexpr std::int64_t to_ns(const FILETIME& time) noexcept {
  return 100 * static_cast<std::int64_t>(std::uint64_t{time.dwHighDateTime} << 32U | time.dwLowDateTime);
}
/// User and kernel time; 0 if it cannot be read.
std::int64_t cpu_ns_of_process(HANDLE process) noexcept;

/// A function of a DLL that is in every process; null if it lacks it.
template <typename Function>
Function* find_loaded(const wchar_t* module, const char* name) noexcept {
  void* const address = reinterpret_cast<void*>(::GetProcAddress(::GetModuleHandleW(module), name));
  return reinterpret_cast<Function*>(address);
}

/// From now on FreeLibrary leaves this code where it is, for the threads and handlers that run it.
void pin_this_module() noexcept;

}  // namespace joules::os
