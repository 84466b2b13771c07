#include "process/work_file.hpp"

#include <cmath>

#include "text/number.hpp"
#include "text/strings.hpp"

namespace joules::process {
namespace {

// A saved run may hold no larger number.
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
  std::string content;
  try {
    if (os::status(file_->path())) content = os::read_text(file_->path());
  } catch (const Error& error) {
    warnings.push_back({"unreadable_work", "JOULES_WORK is ignored: " + std::string(error.what()) +
                                               "; write only the sum to it"});
  }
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
