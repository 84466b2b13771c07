#pragma once

#include <map>
#include <memory>
#include <string>
#include <tuple>

#include "unwind/address_space.hpp"

namespace joules::unwind {

/// Finds the file behind each mapping, as it was when it was mapped. It keeps no descriptor, and a file that
/// is never sampled is let go with its last mapping.
class FileOpener {
 public:
  /// Binds the file unless it is gone or changed. `pid` is a process that has it mapped.
  void open(MappedFile& file, int pid);

 private:
  /// A name, an inode, a size and a time of modification: a program that is rebuilt is another module. The
  /// last is whether it is a library of the user's under a language's runtime.
  using Version = std::tuple<std::string, std::uint64_t, std::int64_t, std::int64_t, bool>;

  std::shared_ptr<Module> open_version(const Version& version, const std::string& path);

  std::map<Version, std::weak_ptr<Module>> modules_;
  std::size_t next_sweep_size_ = 0;
};

/// Whether the file is a program that starts without the dynamic linker, and so takes no preloaded library.
bool is_static_program(const std::string& path);
/// Whether it is a program of Go that starts its threads without the C library, and so past a preloaded one.
bool is_pure_go_program(const std::string& path);

}  // namespace joules::unwind
