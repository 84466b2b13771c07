#include "unwind/file_opener.hpp"

#include <sys/stat.h>

#include "os/system.hpp"
#include "symbols/application.hpp"
#include "text/number.hpp"
#include "text/strings.hpp"
#include "unwind/module.hpp"
#include "unwind/process_image.hpp"

namespace joules::unwind {
namespace {

std::int64_t unix_ns_of(const timespec& time) { return time.tv_sec * os::second_ns + time.tv_nsec; }

// A time in the future is that of a file server whose clock is ahead, and says nothing.
bool has_changed_since(const struct stat& status, std::int64_t unix_ns) {
  const std::int64_t changed_ns = unix_ns_of(status.st_ctim);
  return unix_ns < changed_ns && changed_ns <= os::unix_ns();
}

// The process's own view of the files comes first, for one in a container. Where the name is gone or leads to
// another build by now, the process's links may still lead to the file.
std::string find_file(const MappedFile& file, int pid, struct stat& status) {
  const sample::Mapping& mapping = file.mapping();
  const std::string process = "/proc/" + std::to_string(pid);
  for (const std::string& path : {process + "/root" + mapping.path, mapping.path}) {
    if (file.is_deleted() || ::stat(path.c_str(), &status) != 0) continue;
    // On an overlay, one file may have two inodes, but then on two devices.
    const bool is_another = status.st_dev == mapping.device && status.st_ino != mapping.inode;
    if (is_another || has_changed_since(status, mapping.unix_ns)) break;
    return path;
  }
  const std::string range = text::hexadecimal(mapping.begin) + "-" + text::hexadecimal(mapping.end);
  for (const std::string& path : {process + "/exe", process + "/map_files/" + range}) {
    if (::stat(path.c_str(), &status) == 0 && status.st_ino == mapping.inode) return path;
  }
  return "";
}

}  // namespace

void FileOpener::open(MappedFile& file, int pid) {
  if (file.module() != nullptr) return;
  file.image()->note(file);
  const Module* program = file.program() != nullptr ? file.program()->module() : nullptr;
  const bool is_users = program != nullptr && program->is_launcher() && file.name() != program->name() &&
                        symbols::is_users_library(file.name(), program->name());
  struct stat status{};
  const std::string path = file.mapping().inode != 0 ? find_file(file, pid, status) : "";
  if (file.mapping().inode != 0 && path.empty()) return;
  if (auto module = open_version(
          {file.name(), status.st_ino, status.st_size, unix_ns_of(status.st_mtim), is_users}, path))
    file.bind(std::move(module));
}

std::shared_ptr<Module> FileOpener::open_version(const Version& version, const std::string& path) {
  if (modules_.size() >= next_sweep_size_) {
    std::erase_if(modules_, [](const auto& entry) { return entry.second.expired(); });
    next_sweep_size_ = 2 * modules_.size() + 100;
  }
  std::weak_ptr<Module>& known = modules_[version];
  if (auto module = known.lock()) return module;
  const auto& [name, inode, size_bytes, modified_ns, is_users] = version;
  std::unique_ptr<symbols::ElfFile> file;
  if (name == "[vdso]") file = symbols::ElfFile::open_vdso();
  if (!path.empty()) file = symbols::ElfFile::open(path, name);
  // The process may have ended, or the file been replaced, since find_file() looked.
  const os::FileStatus opened = file ? file->status() : os::status(path).value_or(os::FileStatus{});
  if (opened.inode != inode || opened.modified_unix_ns != modified_ns) return nullptr;
  auto module = std::make_shared<Module>(name, std::move(file), is_users);
  known = module;
  return module;
}

bool is_static_program(const std::string& path) {
  const auto file = symbols::ElfFile::open(path, path);
  return file && file->is_executable() && !file->has_interpreter();
}

bool is_pure_go_program(const std::string& path) {
  const auto file = symbols::ElfFile::open(path, path);
  return file && file->find_section(".go.buildinfo") != nullptr &&
         !text::contains(file->section_bytes(".dynstr"), "pthread_create");
}

}  // namespace joules::unwind
