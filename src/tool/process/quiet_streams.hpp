#pragma once

#include <optional>
#include <string>

#include "os/output.hpp"
#include "process/child.hpp"
#include "process/drain.hpp"

namespace joules::process {

/// The value of --output with which both outputs stay Joules' own.
inline constexpr std::string_view inherited_output = "inherit";

struct StreamPlan {
  /// Empty for no input.
  std::string input_path;
  /// Where standard output goes: "null", which is also what an empty one means, "pipe", "inherit" or a file.
  std::string output;
  /// Standard error goes through a pipe, whose end is kept for a failure. Otherwise it is dropped at no cost.
  bool keeps_errors = true;

  bool writes_a_file() const {
    return !output.empty() && output != "null" && output != "pipe" && output != inherited_output;
  }
};

/// The standard streams of one launch.
class QuietStreams {
 public:
  /// Throws Error.
  QuietStreams(Launch& launch, const StreamPlan& plan);

  /// For after the command's end: how much standard error went through the pipe.
  std::uint64_t error_bytes();
  /// Its last lines, indented and safe for a terminal.
  std::string error_tail();

 private:
  enum class Use { read, write_and_read };
  static os::File open(const std::string& path, Use use);
  static os::File open_or_throw(const std::string& path, Use use);
  static const char* const null_device;

  os::File input_;
  os::File nowhere_;
  std::optional<os::OutputFile> output_file_;
  std::optional<Drain> output_pipe_;
  std::optional<Drain> error_pipe_;
};

}  // namespace joules::process
