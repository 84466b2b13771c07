#pragma once

#include <initializer_list>

namespace joules::os {

/// A vendor's library. It is never unloaded: drivers leave threads and exit handlers behind.
class DynamicLibrary {
 public:
  /// Loads the first of `names` that exists.
  explicit DynamicLibrary(std::initializer_list<const char*> names);
  explicit operator bool() const { return handle_ != nullptr; }

  /// Null if the library lacks it.
  template <typename Function>
  void find(const char* name, Function*& function) const {
    function = reinterpret_cast<Function*>(address_of(name));
  }

 private:
  void* address_of(const char* name) const;
  void* handle_ = nullptr;
};

}  // namespace joules::os
