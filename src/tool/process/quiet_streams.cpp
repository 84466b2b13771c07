#include "process/quiet_streams.hpp"

#include "text/encoding.hpp"
#include "text/strings.hpp"

namespace joules::process {

os::File QuietStreams::open_or_throw(const std::string& path, Use use) {
  os::File file = open(path, use);
  if (file && !file.status().is_directory) return file;
  throw Error("cannot open " + text::quoted(path) + ": " +
              (file ? "it is a folder" : os::describe_error(file.open_error())) + "; check the path");
}

QuietStreams::QuietStreams(Launch& launch, const StreamPlan& plan)
    : input_(open_or_throw(plan.input_path.empty() ? null_device : plan.input_path, Use::read)) {
  launch.input = input_.descriptor();
  if (plan.output == inherited_output) return;
  nowhere_ = open_or_throw(null_device, Use::write_and_read);
  launch.output = plan.output == "pipe" ? output_pipe_.emplace().descriptor() : nowhere_.descriptor();
  if (plan.writes_a_file()) launch.output = output_file_.emplace(plan.output).descriptor();
  launch.error = plan.keeps_errors ? error_pipe_.emplace().descriptor() : nowhere_.descriptor();
}

std::uint64_t QuietStreams::error_bytes() { return error_pipe_ ? error_pipe_->finish().size_bytes : 0; }

std::string QuietStreams::error_tail() {
  if (!error_pipe_) return "";
  const Drain::Output errors = error_pipe_->finish();
  std::string tail = errors.size_bytes > errors.tail.size() ? "\n  …" : "";
  for (const std::string_view line : text::lines(errors.tail)) tail += "\n  " + text::printable(line);
  return tail;
}

}  // namespace joules::process
