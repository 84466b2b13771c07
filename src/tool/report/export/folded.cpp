#include "report/export/exports.hpp"
#include "report/export/stack_rows.hpp"
#include "text/encoding.hpp"
#include "text/strings.hpp"

namespace joules::report {
namespace {

std::vector<std::string> folded_labels_of(const profile::Flame& flame) {
  std::vector<std::string> labels;
  for (const std::string& name : flame.names) {
    std::string& label = labels.emplace_back();
    for (const char c : text::printable(text::trim(name))) label += c == ';' ? "\\x3b" : std::string(1, c);
    // A last word that is a number would be read as a column, and a leading # as a comment.
    const std::size_t before_number = label.find_last_not_of("0123456789.");
    if (before_number != std::string::npos && label[before_number] == ' ') label[before_number] = '_';
    if (label.empty() || label.starts_with('#')) label.insert(0, "_");
  }
  return labels;
}

}  // namespace

void write_folded(const profile::Flame& flame, const os::WritePiece& write) {
  const auto row = [&](std::size_t frame, const std::string& stack) {
    const std::int64_t microjoules = flame.frames[frame].self.microjoules;
    return microjoules == 0 ? "" : stack + " " + std::to_string(microjoules) + "\n";
  };
  write_stack_rows(flame, folded_labels_of(flame), row, write);
}

void write_folded(const profile::Difference& difference, const os::WritePiece& write) {
  const auto row = [&](std::size_t frame, const std::string& stack) {
    const std::int64_t before = difference.before.frames[frame].self.microjoules;
    const std::int64_t after = difference.after.frames[frame].self.microjoules;
    return before + after == 0 ? ""
                               : stack + " " + std::to_string(before) + " " + std::to_string(after) + "\n";
  };
  write_stack_rows(difference.after, folded_labels_of(difference.after), row, write);
}

}  // namespace joules::report
