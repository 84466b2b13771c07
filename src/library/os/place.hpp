// Finds where to write a file on POSIX, without following a symbolic link that someone else planted.
#pragma once

#include <fcntl.h>
#include <sys/types.h>

#include <optional>
#include <string>

#include "os/file.hpp"

namespace joules::os::posix {

struct Account {
  uid_t user;
  gid_t group;
};
/// Nothing unless this is root, on behalf of another user.
std::optional<Account> sudo_caller();

/// A name in a folder. For root the folder is held open, so that nobody can swap it meanwhile.
class Place {
 public:
  explicit Place(const std::string& path);

  /// ELOOP if a link on the way is not to be trusted.
  int error() const { return error_; }
  /// The descriptor to pass to openat() and its kin.
  int folder() const { return folder_ ? folder_.descriptor() : AT_FDCWD; }
  const char* name() const { return name_.c_str(); }
  /// Whether the name itself is a link that may be followed.
  bool is_trusted_link() const;

 private:
  void enter(const std::string& folder_name);

  File folder_;
  std::string name_;
  bool is_device_;
  int error_ = 0;
};

}  // namespace joules::os::posix
