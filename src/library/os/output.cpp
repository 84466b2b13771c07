#include "os/output.hpp"

#include <atomic>
#include <cerrno>

#include "joules/joules.hpp"
#include "os/output_steps.hpp"
#include "os/thread.hpp"

namespace joules::os {
namespace {

[[noreturn]] void fail(const std::string& path, int error) {
  if (error == ELOOP) {
    throw Error("cannot write '" + path +
                "': it leads through a symbolic link that is not safe to follow; name the link's target, or "
                "remove the link");
  }
  const char* fix = "choose another path";
  if (error == ENOENT) fix = "create its folder first";
  if (error == EISDIR) fix = "name a file, not a folder";
  if (error == ENOSPC || error == EFBIG) fix = "free some space or choose another disk";
  if (error == EACCES || error == EROFS) fix = "choose a place that you may write to";
  if (error == EBUSY) fix = "close it there, or choose another path";
  throw Error("cannot write '" + path + "': " + describe_error(error) + "; " + fix);
}

std::string folder_of(const std::string& path) {
  return path.substr(0, path.find_last_of(path_separators) + 1);
}

bool is_standard_stream(const std::string& path) { return path == "/dev/stdout" || path == "/dev/stderr"; }

bool must_write_in_place(const std::string& path) {
  if (path.empty()) fail(path, ENOENT);
  if (is_standard_stream(path)) return true;
  const steps::Target target = steps::examine(path, folder_of(path));
  if (target.error != 0) fail(path, target.error);
  return target.must_write_in_place;
}

struct Draft {
  Draft(const std::string& target, Owner owner) {
    static std::atomic<unsigned> drafts{0};
    do {
      path = folder_of(target) + ".joules-" + std::to_string(process_id()) + "-" + std::to_string(drafts++);
      file = steps::create_new(path, owner);
    } while (file.open_error() == EEXIST);
    if (!file) fail(target, file.open_error());
  }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() {
    if (!path.empty()) steps::remove(path);
  }

  std::string path;
  File file;
};

}  // namespace

void replace_file(const std::string& path, std::string_view content, Owner owner) {
  replace_file(path, [&](const WritePiece& write) { write(content); }, owner);
}

void replace_file(const std::string& path, const std::function<void(const WritePiece&)>& produce,
                  Owner owner) {
  if (must_write_in_place(path)) {
    OutputFile file(path);
    produce([&](std::string_view piece) { file.write(piece); });
    return;
  }
  Draft draft(path, owner);
  steps::copy_permissions(path, draft.file);
  produce([&](std::string_view piece) {
    if (const int error = steps::write_all(draft.file, piece)) fail(path, error);
  });
  draft.file = {};
  if (const int error = steps::rename(draft.path, path)) fail(path, error);
  draft.path.clear();
}

void check_replaceable(const std::string& path) {
  if (!must_write_in_place(path)) const Draft trial(path, Owner::caller);
}

void make_directories(const std::string& path, Owner owner) {
  const int error = steps::make_directory(path, owner);
  if (error == 0) return;
  if (error == ELOOP) fail(path, error);
  if (const auto existing = status(path)) {
    if (!existing->is_directory) fail(path, ENOTDIR);
    return;
  }
  const std::size_t parent_size = path.find_last_of(path_separators);
  if (parent_size == 0 || parent_size == std::string::npos) fail(path, error);
  make_directories(path.substr(0, parent_size), owner);
  if (const int again = steps::make_directory(path, owner); again != 0 && !status(path)) fail(path, again);
}

OutputFile::OutputFile(std::string path, Existing existing) : path_(std::move(path)) {
  // Opening /dev/stdout anew would truncate a redirected file, and with it what the program printed.
  file_ = is_standard_stream(path_) ? steps::duplicate(path_ == "/dev/stdout" ? Stream::out : Stream::error)
                                    : steps::open_for_writing(path_, existing);
  if (!file_) fail(path_, file_.open_error());
}

void OutputFile::write(std::string_view content) {
  if (const int error = steps::write_all(file_, content)) fail(path_, error);
}

TemporaryFile::TemporaryFile() {
  if (const int error = steps::make_temporary(path_)) fail(path_, error);
}

TemporaryFile::~TemporaryFile() { steps::remove(path_); }

}  // namespace joules::os
