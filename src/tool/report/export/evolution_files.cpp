#include "report/export/evolution_files.hpp"

#include <utility>

#include "os/output.hpp"
#include "os/system.hpp"
#include "profile/timeline.hpp"
#include "report/export/profile_csv.hpp"
#include "text/number.hpp"

namespace joules::report {
namespace {

constexpr std::size_t max_unwritten_bytes = 4 << 20;

}  // namespace

EvolutionFiles::EvolutionFiles(const profile::Recording& recording, profile::Scope scope, std::string folder)
    : recording_(recording),
      view_(*recording.profile, scope),
      folder_(std::move(folder)),
      has_energy_(recording.run.program_quality() != Quality::unavailable) {}

void EvolutionFiles::add(const attribute::Window& window, const attribute::WindowShares& shares) {
  const std::int64_t epoch_ns = recording_.start_unix_ns;
  profile::spread(epoch_ns + window.start_ns, epoch_ns + window.end_ns, os::second_ns,
                  [&](std::int64_t second, double fraction) {
                    if (second != second_) close_second();
                    second_ = second;
                    for (std::size_t i = 0; i < shares.activity_joules.size(); ++i) {
                      if (const auto function = view_.function_of_site(window.activities[i].site))
                        second_joules_[*function] += fraction * shares.activity_joules[i];
                    }
                  });
}

void EvolutionFiles::close_second() {
  for (const auto& [function, joules] : std::exchange(second_joules_, {})) {
    const std::string row =
        std::to_string(second_) + "," + text::significant(has_energy_ ? joules : NAN, 9) + "\n";
    unwritten_rows_[function] += row;
    unwritten_bytes_ += row.size();
  }
  if (unwritten_bytes_ > max_unwritten_bytes) flush();
}

void EvolutionFiles::flush() {
  for (const auto& [function, rows] : std::exchange(unwritten_rows_, {})) {
    const std::string path =
        folder_ + "/" + safe_file_name(recording_.profile->calls.label_of(function)) + ".csv";
    os::OutputFile(path, os::OutputFile::Existing::append).write(rows);
  }
  unwritten_bytes_ = 0;
}

void EvolutionFiles::finish() {
  close_second();
  flush();
}

}  // namespace joules::report
