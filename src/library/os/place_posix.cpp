#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>

#include "os/place.hpp"
#include "os/posix.hpp"
#include "os/system.hpp"

namespace joules::os::posix {
namespace {

std::optional<uid_t> id_in(const char* variable) {
  const std::string text = environment(variable).value_or("");
  uid_t id = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), id);
  return error == std::errc() && *end == '\0' ? std::optional(id) : std::nullopt;
}

std::optional<uid_t> owner_of_link(int folder, const char* name) {
  struct stat info{};
  const bool is_link = ::fstatat(folder, name, &info, AT_SYMLINK_NOFOLLOW) == 0 && S_ISLNK(info.st_mode);
  return is_link ? std::optional(info.st_uid) : std::nullopt;
}

}  // namespace

std::optional<Account> sudo_caller() {
  const auto user = ::geteuid() == 0 ? id_in("SUDO_UID") : std::nullopt;
  if (!user || *user == 0) return std::nullopt;
  return Account{*user, id_in("SUDO_GID").value_or(static_cast<gid_t>(-1))};
}

Place::Place(const std::string& path)
    : name_(path), is_device_(path.starts_with("/dev/fd/") || path.starts_with("/proc/self/fd/")) {
  if (::geteuid() != 0) return;
  name_.erase(name_.find_last_not_of('/') + 1);
  for (std::size_t slash = 0; error_ == 0 && (slash = name_.find('/', 1)) != std::string::npos;) {
    enter(name_.substr(0, slash));
    name_.erase(0, name_.find_first_not_of('/', slash));
  }
  if (name_.empty()) name_ = path;
}

// A user's link may lead root to what is that user's anyway.
void Place::enter(const std::string& folder_name) {
  const auto link_owner = owner_of_link(folder(), folder_name.c_str());
  File next(::openat(folder(), folder_name.c_str(),
                     search_only_flag() | O_DIRECTORY | O_CLOEXEC | (link_owner ? 0 : O_NOFOLLOW)));
  error_ = next.open_error();
  struct stat target{};
  if (next && link_owner.value_or(0) != 0 &&
      (::fstat(next.descriptor(), &target) != 0 || target.st_uid != *link_owner))
    error_ = ELOOP;
  folder_ = std::move(next);
}

bool Place::is_trusted_link() const {
  const auto owner = owner_of_link(folder(), name());
  return owner && (*owner == 0 || *owner == ::geteuid()) && (is_device_ || !sudo_caller());
}

}  // namespace joules::os::posix
