#pragma once

#include <string>

namespace joules::process {

/// The path of a file that is installed with the tool, in lib/joules. Throws Error, which says that `user`
/// needs it, if it is missing. Linux only.
std::string find_own_file(const std::string& name, const std::string& user);

}  // namespace joules::process
