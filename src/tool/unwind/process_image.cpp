#include "unwind/process_image.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "os/system.hpp"
#include "process/proc.hpp"
#include "sample/mappings.hpp"
#include "text/strings.hpp"
#include "unwind/address_space.hpp"

namespace joules::unwind {
namespace {

// A chain of forks would otherwise keep every ancestor.
constexpr int most_generations = 8;

ProcessFolder open_folder(int pid, const std::string& path) {
  const std::string theirs = "/proc/" + std::to_string(pid) + "/root" + path;
  auto handle = std::make_shared<const os::File>(::open(theirs.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
  struct stat inside{};
  struct stat outside{};
  if (::fstat(handle->descriptor(), &inside) != 0 ||
      (::stat(path.c_str(), &outside) == 0 && inside.st_dev == outside.st_dev &&
       inside.st_ino == outside.st_ino))
    return {nullptr, path};
  return {handle, "/proc/self/fd/" + std::to_string(handle->descriptor())};
}

// Of a process that is gone already, all that is known is that it ran just now.
CodePlace find_place(int pid, std::int64_t mapped_unix_ns) {
  const std::string status = process::read_proc(pid, "status");
  const std::vector<std::uint64_t> pids = process::status_numbers(status, "NSpid");
  const std::vector<std::uint64_t> users = process::status_numbers(status, "Uid");
  const auto reading = process::read_process(pid);
  const std::int64_t boot_unix_ns = sample::to_unix_ns(0) - os::real_suspended_ns();
  CodePlace place{.pid = pid,
                  .inner_pid = pids.empty() ? pid : static_cast<int>(pids.back()),
                  .owner = users.empty() ? ::geteuid() : static_cast<std::uint32_t>(users.back()),
                  .start_unix_ns = reading
                                       ? boot_unix_ns + os::to_ns(static_cast<double>(reading->start_ticks) *
                                                                  os::seconds_per_clock_tick())
                                       : mapped_unix_ns - os::second_ns,
                  .temporary = open_folder(pid, "/tmp")};
  place.jitdump_folder = place.temporary;
  place.jitdump_name = "jit-" + std::to_string(place.inner_pid) + ".dump";
  return place;
}

}  // namespace

ProcessImage::ProcessImage(int pid, std::shared_ptr<ProcessImage> parent)
    : pid_(pid),
      parent_(parent && parent->generation_ < most_generations ? std::move(parent) : nullptr),
      generation_(parent_ ? parent_->generation_ + 1 : 0) {}

void ProcessImage::note(const MappedFile& file) {
  using symbols::Language;
  const std::string path = file.name();
  const std::string_view name = text::base_name(path);
  if (name == "libjvm.so") language_ = Language::java;
  if (name == "libcoreclr.so") language_ = Language::dotnet;
  if (name == "node" || name.starts_with("libnode.so")) language_ = Language::node;
  // A runtime maps its jitdump for no other reason than to tell a profiler where it is.
  const bool is_jitdump = name.starts_with("jit-") && name.ends_with(".dump");
  if (!is_jitdump && !file.may_be_generated()) return;
  const std::lock_guard lock(mutex_);
  if (!place_) place_ = find_place(pid_, file.mapping().unix_ns);
  if (!is_jitdump) return;
  place_->jitdump_folder = open_folder(pid_, path.substr(0, path.size() - name.size()));
  place_->jitdump_name = name;
}

std::optional<CodePlace> ProcessImage::place() const {
  const std::lock_guard lock(mutex_);
  return place_;
}

}  // namespace joules::unwind
