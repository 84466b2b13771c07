#include "workflow/console.hpp"

#include <map>

#include "joules/joules.hpp"
#include "os/output.hpp"
#include "os/system.hpp"
#include "process/child.hpp"
#include "report/terminal/terminal.hpp"
#include "text/encoding.hpp"

namespace joules::workflow {
namespace {

constexpr std::string_view erase_line = "\r\x1b[K";

}  // namespace

os::Stream result_stream(const std::string& export_path) {
  return export_path == standard_output_path ? os::Stream::error : os::Stream::out;
}

void print_result(const std::string& export_path, std::string_view text) {
  os::print(result_stream(export_path), text);
}

void print_err(std::string_view text) { os::print(os::Stream::error, text); }

void say(std::string_view message) { print_err("joules: " + std::string(message) + "\n"); }

void print_warnings(const domain::Warnings& warnings) {
  const bool colour = terminal_columns() > 0 && os::environment("NO_COLOR").value_or("").empty();
  for (const domain::Warning& warning : warnings) {
    print_err((colour ? "\x1b[33mwarning:\x1b[0m " : "warning: ") + text::printable(warning.text) + "\n");
  }
}

void print_first_warnings(const domain::Warnings& warnings) {
  constexpr std::size_t most_of_a_code = 10;
  std::map<std::string, std::size_t> counts;
  domain::Warnings first;
  for (const domain::Warning& warning : warnings) {
    if (warning.code.empty() || ++counts[warning.code.substr(0, warning.code.find(':'))] <= most_of_a_code)
      first.push_back(warning);
  }
  if (const std::size_t more = warnings.size() - first.size())
    first.push_back({"", (more == 1 ? "there is " : "there are ") + std::to_string(more) +
                             " more like these; --export-json has them all"});
  print_warnings(first);
}

void print_urgent_warnings(domain::Warnings warnings) {
  std::erase_if(warnings, [](const domain::Warning& warning) {
    return warning.code == domain::estimate_code || warning.code == domain::time_shares_code;
  });
  print_warnings(warnings);
}

std::size_t report_columns(os::Stream stream) {
  const int columns = terminal_columns(stream);
  return columns > 0 ? static_cast<std::size_t>(columns) : report::unlimited_columns;
}

void ProgressLine::show(const std::string& text) {
  const int columns = terminal_columns();
  if (columns == 0) return;
  // The cursor is left at the start, so that the command's own output overwrites the line.
  print_err(std::string(erase_line) + text::shorten(text::printable(text), columns - 1) + "\r");
  shown_ = true;
}

void ProgressLine::clear() {
  if (shown_) print_err(erase_line);
  shown_ = false;
}

void Exports::write(const std::string& path, const std::function<std::string()>& content) {
  if (path.empty()) return;
  try {
    os::replace_file(path, content());
  } catch (const Error& error) {
    fail(error.what());
  }
}

void Exports::fail(std::string_view message) {
  say(message);
  failed_ = true;
}

int Exports::exit_status(int status) const { return failed_ ? process::own_failure_status : status; }

}  // namespace joules::workflow
