#include <algorithm>

#include "os/dynamic_library.hpp"
#include "os/windows.hpp"

namespace joules::os {

DynamicLibrary::DynamicLibrary(std::initializer_list<const char*> names) {
  DWORD previous_mode = 0;
  ::SetThreadErrorMode(SEM_FAILCRITICALERRORS, &previous_mode);  // no dialog for a broken library
  for (const char* name : names) {
    std::wstring path = to_wide(name);
    std::replace(path.begin(), path.end(), L'/', L'\\');
    // The program's folder and System32, but not the current folder or PATH, where anyone may put a file.
    const DWORD beside_it = path.find(L'\\') != std::wstring::npos ? LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR : 0;
    handle_ = ::LoadLibraryExW(path.c_str(), nullptr, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS | beside_it);
    if (handle_ != nullptr) break;
  }
  ::SetThreadErrorMode(previous_mode, nullptr);
}

void* DynamicLibrary::address_of(const char* name) const {
  if (handle_ == nullptr) return nullptr;
  return reinterpret_cast<void*>(::GetProcAddress(static_cast<HMODULE>(handle_), name));
}

}  // namespace joules::os
