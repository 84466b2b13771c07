#include "store/folder.hpp"

#include "os/file.hpp"
#include "os/output.hpp"
#include "text/strings.hpp"

namespace joules::store {

bool has_log(const std::string& folder) { return os::status(folder + "/" + profile_log_name).has_value(); }

std::string make_folder(const std::string& parent, const profile::Recording& recording,
                        const std::optional<domain::Rank>& rank) {
  std::string name = domain::safe_in_file_name(recording.run.program_name());
  if (rank) name += "-" + domain::safe_in_file_name(rank->host) + "-rank" + std::to_string(rank->number);
  std::string path = text::path_in(parent, name) + "-" + std::to_string(recording.pid) + "-" +
                     std::to_string(recording.start_unix_ns / 1'000'000);
  os::make_directories(path);
  return path;
}

}  // namespace joules::store
