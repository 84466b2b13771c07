// A profile's energy by program and library.
#pragma once

#include "profile/profile.hpp"

namespace joules::profile {

struct ModuleRow : Doubt {
  /// The file's name, or one such as "[kernel]".
  std::string name;
  /// Empty if it is no file.
  std::string path;
  /// That of the samples whose leaf is in the module.
  Cost cost;
};

/// By falling energy. They add up to the program's.
std::vector<ModuleRow> module_rows(const Profile& profile);

}  // namespace joules::profile
