// Running the measured command as the user who called sudo.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace joules::process {

struct User {
  std::uint32_t id = 0;
  /// The primary one first.
  std::vector<std::uint32_t> groups;
  /// HOME and the others that sudo set for root.
  std::map<std::string, std::string> environment;
};

/// Nothing if Joules already runs as its caller. Throws Error for a root that sudo did not make.
std::optional<User> find_caller();
/// A temporary file or folder of Joules' own, for that user's command to write to.
void hand_over(const std::string& path, const std::optional<User>& user);

}  // namespace joules::process
