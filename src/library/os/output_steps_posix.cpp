#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>

#include "os/output_steps.hpp"
#include "os/place.hpp"
#include "os/system.hpp"

namespace joules::os {
namespace {

File open_at(const posix::Place& place, int flags) {
  errno = place.error();
  return File(place.error() != 0 ? -1 : ::openat(place.folder(), place.name(), flags | O_CLOEXEC, 0666));
}

// A file system without owners refuses, and the file is of use all the same.
void set_owner(const File& file, uid_t user, gid_t group) {
  [[maybe_unused]] const int status = ::fchown(file.descriptor(), user, group);
}

void give_to(Owner owner, const File& file) {
  const auto caller = owner == Owner::caller && file ? posix::sudo_caller() : std::nullopt;
  if (caller) set_owner(file, caller->user, caller->group);
}

bool is_callers(const posix::Place& place) {
  const auto caller = posix::sudo_caller();
  struct stat info{};
  return caller && ::fstatat(place.folder(), place.name(), &info, AT_SYMLINK_NOFOLLOW) == 0 &&
         info.st_uid == caller->user;
}

}  // namespace

void print(Stream stream, std::string_view text) {
  std::FILE* const file = stream == Stream::out ? stdout : stderr;
  std::fwrite(text.data(), 1, text.size(), file);
  std::fflush(file);
}

File steps::create_new(const std::string& path, Owner owner) {
  File file = open_at(posix::Place(path), O_WRONLY | O_CREAT | O_EXCL);
  give_to(owner, file);
  return file;
}

File steps::open_for_writing(const std::string& path, OutputFile::Existing existing) {
  const posix::Place place(path);
  const int flags = O_WRONLY | O_CREAT | (existing == OutputFile::Existing::append ? O_APPEND : O_TRUNC);
  File file = open_at(place, flags | O_EXCL);
  give_to(Owner::caller, file);
  if (file.open_error() != EEXIST) return file;
  // In a sticky folder such as /tmp, Linux may refuse even root O_CREAT on another user's file.
  const int flags_for_existing = is_callers(place) ? flags & ~O_CREAT : flags;
  return open_at(place, flags_for_existing | (place.is_trusted_link() ? 0 : O_NOFOLLOW));
}

File steps::duplicate(Stream stream) {
  return File(::fcntl(stream == Stream::out ? STDOUT_FILENO : STDERR_FILENO, F_DUPFD_CLOEXEC, 3));
}

int steps::write_all(const File& file, std::string_view content) {
  while (!content.empty()) {
    const ssize_t count = ::write(file.descriptor(), content.data(), content.size());
    if (count < 0 && errno != EINTR) return errno == EDQUOT ? ENOSPC : errno;
    if (count > 0) content.remove_prefix(static_cast<std::size_t>(count));
  }
  return 0;
}

steps::Target steps::examine(const std::string& path, const std::string& folder) {
  const posix::Place place(path);
  if (place.error() != 0) return {.error = place.error()};
  struct stat itself{};
  if (::fstatat(place.folder(), place.name(), &itself, AT_SYMLINK_NOFOLLOW) != 0) return {};
  if (S_ISLNK(itself.st_mode) && !place.is_trusted_link()) return {.error = ELOOP};
  struct stat target{};
  if (::stat(path.c_str(), &target) != 0) return {};
  if (S_ISDIR(target.st_mode)) return {.error = EISDIR};
  if (::access(path.c_str(), W_OK) != 0) return {.error = errno};
  return {.must_write_in_place = !S_ISREG(itself.st_mode) || ::access((folder + ".").c_str(), W_OK) != 0};
}

void steps::copy_permissions(const std::string& path, const File& draft) {
  struct stat old{};
  if (::lstat(path.c_str(), &old) != 0 || !S_ISREG(old.st_mode)) return;
  ::fchmod(draft.descriptor(), old.st_mode & 0777);
  if (::geteuid() == 0) set_owner(draft, old.st_uid, old.st_gid);
}

int steps::rename(const std::string& from, const std::string& to) {
  const posix::Place old_place(from);
  const posix::Place new_place(to);
  if (const int error = std::max(old_place.error(), new_place.error())) return error;
  return ::renameat(old_place.folder(), old_place.name(), new_place.folder(), new_place.name()) == 0 ? 0
                                                                                                     : errno;
}

void steps::remove(const std::string& path) {
  if (const posix::Place place(path); place.error() == 0) ::unlinkat(place.folder(), place.name(), 0);
}

int steps::make_directory(const std::string& path, Owner owner) {
  const posix::Place place(path);
  if (place.error() != 0) return place.error();
  if (::mkdirat(place.folder(), place.name(), 0777) != 0) return errno;
  if (posix::sudo_caller()) give_to(owner, open_at(place, O_RDONLY | O_DIRECTORY | O_NOFOLLOW));
  return 0;
}

int steps::make_temporary(std::string& path) {
  path = environment("TMPDIR").value_or("");
  if (path.empty()) path = "/tmp";
  path += "/joules-XXXXXX";
  return File(::mkostemp(path.data(), O_CLOEXEC)).open_error();
}

}  // namespace joules::os
