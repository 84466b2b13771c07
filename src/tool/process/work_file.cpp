#include "process/work_file.hpp"

#include <cerrno>
#include <cmath>

#include "text/encoding.hpp"
#include "text/number.hpp"
#include "text/strings.hpp"

namespace joules::process {
namespace {

// No more than a saved run may hold.
constexpr double most_units = 1e30;

}  // namespace

WorkFile::WorkFile(Launch& launch) {
  try {
    hand_over(file_.emplace().path(), launch.user);
    launch.environment["JOULES_WORK"] = file_->path();
  } catch (const Error&) {
    file_.reset();
  }
}

double WorkFile::read(domain::Warnings& warnings) const {
  if (!file_) return NAN;
  int error = 0;
  const std::string content = text::decode_file(os::read_file(file_->path(), &error).value_or(""));
  if (error != 0 && error != ENOENT)
    warnings.push_back({"unreadable_work", "JOULES_WORK is ignored: " + os::describe_read_error(error) +
                                               "; write only the sum to it"});
  if (text::trim(content).empty()) return NAN;
  double work = 0;
  for (const std::string_view line : text::lines(content)) {
    const auto units = text::trim(line).empty() ? 0 : text::parse_typed_double(line);
    if (!units || *units < 0 || work + *units > most_units) {
      warnings.push_back({"bad_work", "the command wrote " + text::quoted(line) +
                                          " to JOULES_WORK; write a plain number, such as 1000"});
      return NAN;
    }
    work += *units;
  }
  if (work > 0) return work;
  warnings.push_back(
      {"no_work", "the command reported no work in JOULES_WORK, so nothing is given per unit"});
  return NAN;
}

}  // namespace joules::process
