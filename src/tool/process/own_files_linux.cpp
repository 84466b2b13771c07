#include "process/own_files.hpp"

#include <filesystem>

#include "joules/joules.hpp"
#include "os/file.hpp"
#include "text/strings.hpp"

namespace joules::process {

std::string find_own_file(const std::string& name, const std::string& user) {
  std::error_code ignored;
  const std::filesystem::path bin = std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path();
  const std::string path = (bin / JOULES_LIB_FROM_BIN / "joules" / name).lexically_normal();
  if (!os::status(path))
    throw Error(user + " needs " + text::quoted(path) +
                ", which is missing; reinstall Joules with all its files");
  return path;
}

}  // namespace joules::process
