#include "report/export/evolution_files.hpp"

#include <filesystem>
#include <numeric>
#include <utility>

#include "os/output.hpp"
#include "os/path.hpp"
#include "os/system.hpp"
#include "profile/timeline.hpp"
#include "report/export/fold.hpp"
#include "report/export/profile_csv.hpp"
#include "text/number.hpp"

namespace joules::report {
namespace {

constexpr std::size_t max_unwritten_bytes = 4 << 20;
constexpr std::size_t most_evolution_files = 500;
// About 7 MB. However long the run, a few functions keep their files.
constexpr double most_evolution_rows = 300'000;
constexpr std::size_t least_evolution_files = 10;

}  // namespace

EvolutionFiles::EvolutionFiles(const profile::Recording& recording, profile::Scope scope, std::string folder,
                               bool is_bounded)
    : recording_(recording),
      folder_(std::move(folder)),
      has_energy_(recording.run.program_quality() != Quality::unavailable) {
  profile::View view(*recording.profile, scope);
  for (const std::uint32_t function : choose_functions(view, is_bounded)) files_.push_back({function});
  files_.push_back({rest_function});
  std::vector<File*> file_of_function(recording.profile->calls.functions().size(), &files_.back());
  for (File& file : std::span(files_).first(files_.size() - 1)) file_of_function[file.function] = &file;
  for (std::uint32_t site = 0; site < recording.site_count(); ++site) {
    const auto function = view.function_of_site(site);
    file_of_site_.push_back(function ? file_of_function[*function] : nullptr);
  }
  // One from an earlier writing would count its functions twice.
  std::error_code ignored;
  std::filesystem::remove(os::to_path(path_of(rest_function)), ignored);
}

std::vector<std::uint32_t> EvolutionFiles::choose_functions(profile::View& view, bool is_bounded) const {
  const profile::Profile& profile = *recording_.profile;
  std::vector<std::uint32_t> functions(profile.calls.functions().size());
  std::iota(functions.begin(), functions.end(), 0);
  if (!is_bounded) return functions;
  std::vector<profile::Cost> costs(functions.size());
  for (const auto& [site, cost] : profile.costs) {
    if (const auto function = view.function_of_site(site)) costs[*function] += cost;
  }
  std::stable_sort(functions.begin(), functions.end(), [&](std::uint32_t a, std::uint32_t b) {
    return std::pair(weight_of(costs[a]), costs[a].cpu_seconds) >
           std::pair(weight_of(costs[b]), costs[b].cpu_seconds);
  });
  functions.resize(std::min(functions.size(), most_evolution_files));
  double rows = 0;
  for (std::size_t count = 0; count < functions.size(); ++count) {
    const double samples = costs[functions[count]].cpu_seconds / os::to_seconds(profile.sampling.period_ns);
    rows += std::fmin(recording_.run.measurement.seconds(), samples);
    if (rows > most_evolution_rows && count >= least_evolution_files) functions.resize(count);
  }
  return functions;
}

std::string EvolutionFiles::path_of(std::uint32_t function) const {
  const std::string name =
      function == rest_function ? rest_name : recording_.profile->calls.label_of(function);
  return folder_ + "/" + safe_file_name(name) + ".csv";
}

void EvolutionFiles::add(const attribute::Window& window, const attribute::WindowShares& shares) {
  const std::int64_t epoch_ns = recording_.start_unix_ns;
  profile::spread(epoch_ns + window.start_ns, epoch_ns + window.end_ns, os::second_ns,
                  [&](std::int64_t second, double fraction) {
                    if (second != second_) close_second();
                    second_ = second;
                    for (std::size_t i = 0; i < shares.activity_joules.size(); ++i) {
                      File* file = file_of_site_[window.activities[i].site];
                      if (file == nullptr) continue;
                      if (!std::exchange(file->ran_this_second, true)) second_files_.push_back(file);
                      file->second_joules += fraction * shares.activity_joules[i];
                    }
                  });
}

void EvolutionFiles::close_second() {
  for (File* file : second_files_) {
    const double joules = std::exchange(file->second_joules, 0);
    const std::string row =
        std::to_string(second_) + "," + text::significant(has_energy_ ? joules : NAN, 9) + "\n";
    file->ran_this_second = false;
    file->unwritten_rows += row;
    unwritten_bytes_ += row.size();
  }
  second_files_.clear();
  if (unwritten_bytes_ > max_unwritten_bytes) flush();
}

void EvolutionFiles::flush() {
  using Existing = os::OutputFile::Existing;
  for (File& file : files_) {
    if (file.unwritten_rows.empty()) continue;
    os::OutputFile(path_of(file.function),
                   std::exchange(file.is_started, true) ? Existing::append : Existing::truncate)
        .write(std::exchange(file.unwritten_rows, {}));
  }
  unwritten_bytes_ = 0;
}

void EvolutionFiles::finish() {
  close_second();
  flush();
}

}  // namespace joules::report
