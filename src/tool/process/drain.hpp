#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "os/file.hpp"

namespace joules::process {

/// A pipe for a command's output, which a thread empties. Only the last few kilobytes are kept.
class Drain {
 public:
  /// Throws Error.
  Drain();
  Drain(const Drain&) = delete;
  Drain& operator=(const Drain&) = delete;
  ~Drain() { finish(); }

  int descriptor() const { return write_end_.descriptor(); }

  struct Output {
    std::uint64_t size_bytes = 0;
    std::string tail;
  };
  /// Call it once the command has ended. A process that it left behind may go on writing.
  Output finish();

 private:
  struct State;
  /// Returns the end to read from, then the end to write to.
  static std::pair<os::File, os::File> open_pipe();
  /// Leaves the pipe to a reader that outlives Joules, since a write to a pipe without one kills the writer.
  static void bequeath(const os::File& read_end);

  std::shared_ptr<State> state_;
  os::File write_end_;
};

}  // namespace joules::process
