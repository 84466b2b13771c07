#include "unwind/process_code.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>

#include "os/system.hpp"
#include "sample/mappings.hpp"
#include "unwind/jvm_socket.hpp"

namespace joules::unwind {
namespace {

// A file's time comes from a clock that moves only with the kernel's tick.
constexpr std::int64_t file_time_slack_ns = 10'000'000;
// So many times its own length must pass after a request to a JVM. Even when no name is lacking, code may
// have taken the place of other code.
constexpr std::int64_t urgent_rest_factor = 50;
constexpr std::int64_t routine_rest_factor = 500;

}  // namespace

void ProcessCode::read(const ProcessImage& image) {
  const std::optional<CodePlace> place = image.place();
  if (!place) return;
  fault_.clear();
  read(*place, place->temporary, place->perf_map_name(), perf_map_);
  read(*place, place->jitdump_folder, place->jitdump_name, jitdump_);
}

void ProcessCode::read(const CodePlace& place, const ProcessFolder& folder, const std::string& name,
                       symbols::CodeFileReader& reader) {
  const std::string path = folder.path + "/" + name;
  struct stat status{};
  if (::lstat(path.c_str(), &status) != 0) return;
  const os::File file(
      S_ISREG(status.st_mode) ? ::open(path.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC) : -1);
  if (file) ::fstat(file.descriptor(), &status);
  const std::int64_t modified_unix_ns = file.status().modified_unix_ns;
  std::string fault;
  if (!S_ISREG(status.st_mode)) {
    fault = "is no ordinary file";
  } else if (status.st_uid != place.owner && status.st_uid != 0) {
    fault = "belongs to another user than its process";
  } else if (!file) {
    fault = "cannot be read: " + os::describe_error(file.open_error());
  } else if (modified_unix_ns + file_time_slack_ns < place.start_unix_ns) {
    fault = "is left over from an earlier process";
    reader.skip(file);
  } else {
    reader.read(file, std::min(os::monotonic_ns(), modified_unix_ns - sample::to_unix_ns(0)));
    fault = reader.fault();
  }
  if (!fault.empty()) fault_ = name + " " + fault;
}

bool ProcessCode::ask_jvm(const ProcessImage& image, bool lacks_a_name) {
  if (image.language() != symbols::Language::java || image.has_ended()) return false;
  const std::int64_t now_ns = os::monotonic_ns();
  if (now_ns - asked_ns_ < (lacks_a_name ? urgent_rest_factor : routine_rest_factor) * request_ns_)
    return false;
  if (const std::optional<CodePlace> place = image.place()) ask_jvm_for_map(*place);
  read(image);
  asked_ns_ = os::monotonic_ns();
  request_ns_ = std::max<std::int64_t>(asked_ns_ - now_ns, 1'000'000);
  return true;
}

const symbols::CodeMap::Code* ProcessCode::find(std::uint64_t address, std::int64_t time_ns) {
  // The jitdump comes first, since it has times.
  for (symbols::CodeMap* map : {&jitdump_.map(), &perf_map_.map()}) {
    map->advance(time_ns);
    if (const symbols::CodeMap::Code* code = map->find(address)) return code;
  }
  return nullptr;
}

}  // namespace joules::unwind
