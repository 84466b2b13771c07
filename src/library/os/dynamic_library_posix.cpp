#include <dlfcn.h>

#include "os/dynamic_library.hpp"

namespace joules::os {

DynamicLibrary::DynamicLibrary(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    handle_ = ::dlopen(name, RTLD_LAZY | RTLD_LOCAL);
    if (handle_ != nullptr) return;
  }
  ::dlerror();  // the program's next dlerror() must not find our failure
}

void* DynamicLibrary::address_of(const char* name) const {
  void* address = handle_ != nullptr ? ::dlsym(handle_, name) : nullptr;
  if (address == nullptr) ::dlerror();
  return address;
}

}  // namespace joules::os
