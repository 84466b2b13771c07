#include <grp.h>
#include <pwd.h>
#include <unistd.h>

#include <cerrno>

#include "joules/joules.hpp"
#include "os/place.hpp"
#include "process/user.hpp"
#include "text/strings.hpp"

namespace joules::process {
namespace {

// The type of a group here is int on macOS, and gid_t on Linux.
template <typename Group>
std::vector<std::uint32_t> groups_of(const char* name, gid_t primary,
                                     int (*list)(const char*, Group, Group*, int*)) {
  std::vector<Group> groups(::sysconf(_SC_NGROUPS_MAX));
  int count = static_cast<int>(groups.size());
  if (list(name, static_cast<Group>(primary), groups.data(), &count) >= 0) groups.resize(count);
  return {groups.begin(), groups.end()};
}

}  // namespace

std::optional<User> find_caller() {
  if (::geteuid() != 0) return std::nullopt;
  const auto caller = os::posix::sudo_caller();
  const passwd* entry = caller ? ::getpwuid(caller->user) : nullptr;
  if (!caller || (entry == nullptr && caller->group == static_cast<gid_t>(-1)))
    throw Error(
        "Joules runs as root, and sudo names no other user; start it with sudo from that user's shell");
  if (entry == nullptr) return User{.id = caller->user, .groups = {caller->group}};
  User user{.id = caller->user,
            .environment = {{"HOME", entry->pw_dir}, {"USER", entry->pw_name}, {"LOGNAME", entry->pw_name}}};
  const gid_t primary = caller->group != static_cast<gid_t>(-1) ? caller->group : entry->pw_gid;
  user.groups = groups_of(user.environment["USER"].c_str(), primary, +::getgrouplist);
  return user;
}

void hand_over(const std::string& path, const std::optional<User>& user) {
  if (user && ::lchown(path.c_str(), user->id, user->groups.front()) != 0)
    throw Error("cannot give " + text::quoted(path) + " to the caller: " + os::describe_error(errno) +
                "; set TMPDIR to a local disk");
}

}  // namespace joules::process
