#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "domain/warning.hpp"
#include "os/output.hpp"

namespace joules::workflow {

/// The name of an export that goes to standard output.
inline constexpr const char* standard_output_path = "/dev/stdout";

std::vector<std::string> utf8_arguments(int argc, const char* const* argv);

void print_err(std::string_view text);
/// On standard output, unless the file that is exported goes there.
void print_result(const std::string& export_path, std::string_view text);
/// "joules: message" on standard error.
void say(std::string_view message);
/// On standard error, in colour if that is a terminal and NO_COLOR is not set.
void print_warnings(const domain::Warnings& warnings);
/// For a study, which can have hundreds: only the first ten of each code, and how many more there are.
void print_first_warnings(const domain::Warnings& warnings);
/// For -q. What they say of the estimate is left out, since every row of a result carries that label.
void print_urgent_warnings(domain::Warnings warnings);

/// The width of the terminal on that stream; 0 if that is no terminal, or this is a background job.
int terminal_columns(os::Stream stream = os::Stream::error);
/// The width to which a report on that stream is laid out.
std::size_t report_columns(os::Stream stream);
/// Where print_result() prints.
os::Stream result_stream(const std::string& export_path);

/// A line on standard error that is rewritten in place and erased at the end. Silent without a terminal.
class ProgressLine {
 public:
  ProgressLine() = default;
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { clear(); }
  void show(const std::string& text);
  void clear();

 private:
  bool shown_ = false;
};

/// Writes files one by one, so that one failure loses no other.
class Exports {
 public:
  /// Does nothing if `path` is empty.
  void write(const std::string& path, const std::function<std::string()>& content);
  void fail(std::string_view message);
  /// `status`, or Joules' own failure if a file could not be written.
  int exit_status(int status) const;

 private:
  bool failed_ = false;
};

}  // namespace joules::workflow
