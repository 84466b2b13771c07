#pragma once

#include <string>

#include "os/output.hpp"
#include "process/child.hpp"

namespace joules::process {

/// The standard streams of one launch: input from a file, output dropped, and errors kept for a failure.
class QuietStreams {
 public:
  /// No `input_path` is no input. With `show_output` both outputs stay Joules' own. Throws Error.
  QuietStreams(Launch& launch, const std::string& input_path, bool show_output);
  /// The last lines of standard error, indented and safe for a terminal.
  std::string error_tail() const;

 private:
  enum class Use { read, write_and_read };
  static os::File open(const std::string& path, Use use);
  static os::File open_or_throw(const std::string& path, Use use);
  static const char* const null_device;

  os::File input_;
  os::File output_;
  os::File error_;
};

}  // namespace joules::process
