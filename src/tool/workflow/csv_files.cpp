#include "workflow/csv_files.hpp"

#include "os/output.hpp"
#include "os/system.hpp"

namespace joules::workflow {
namespace {

using profile::Scope;

constexpr std::array both_scopes = {Scope::all, Scope::app};

// With the evolution, the log and the page, these keep the folder of a minute's profile under 50 MB.
constexpr std::size_t max_live_file_bytes = 1'000'000;
constexpr std::size_t max_methods_bytes = 2'000'000;
constexpr std::size_t max_call_tree_bytes = 6'000'000;

std::size_t bound(const store::FolderContents& contents, std::size_t max_bytes) {
  return contents.is_bounded ? max_bytes : SIZE_MAX;
}

std::string make_subfolder(const std::string& folder, Scope scope, const char* below) {
  std::string path = folder + "/" + to_string(scope) + "/" + below;
  os::make_directories(path);
  return path;
}

}  // namespace

LiveFiles::LiveFiles(const std::string& folder, const store::FolderContents& contents, bool warns)
    : folder_(folder),
      contents_(contents),
      outage_(warns ? "profiling continues, and only the live CSV files wait until they can be written"
                    : "") {}

void LiveFiles::begin(const profile::Recording& recording) {
  csv_.emplace(recording.profile->calls);
  for (const Scope scope : both_scopes) {
    const profile::View view(*recording.profile, scope);
    if (contents_.runtime_methods.enabled) {
      files_.push_back({view, false, contents_.runtime_methods.overwrite,
                        make_subfolder(folder_, scope, "runtime/methods")});
    }
    if (contents_.call_trees && contents_.runtime_call_trees.enabled) {
      files_.push_back({view, true, contents_.runtime_call_trees.overwrite,
                        make_subfolder(folder_, scope, "runtime/calltree")});
    }
  }
}

void LiveFiles::checkpoint(const profile::Recording& recording, const record::Recent& recent) {
  // The scrap of a second at the end says less than the whole one before it.
  const bool is_new_second = recent.seconds > 0 && (!shown_ || recent.seconds >= 0.5);
  if (is_new_second) shown_ = recent;
  if (!shown_ || !(is_new_second || has_new_names_)) return;
  if (std::exchange(has_new_names_, false)) {
    csv_.emplace(recording.profile->calls);
    for (File& file : files_) file.view.forget();
  }
  latest_error_.clear();
  for (File& file : files_) {
    if (is_new_second)
      file.path =
          file.folder +
          (file.overwrites ? "/power.csv" : "/power-" + std::to_string(os::unix_ns() / 1'000'000) + ".csv");
    if (std::string error = outage_.attempt([&] { write(file, *shown_); }); !error.empty())
      latest_error_ = std::move(error);
  }
  has_folded_ |= csv_->has_folded();
}

void LiveFiles::write(File& file, const record::Recent& recent) {
  const std::size_t max_bytes = bound(contents_, max_live_file_bytes);
  if (!file.is_call_tree)
    return os::replace_file(file.path, csv_->methods(file.view, recent.costs, recent.seconds, max_bytes));
  os::replace_file(file.path, [&](const os::WritePiece& write) {
    csv_->call_tree(file.view.tree(recent.costs), recent.seconds, max_bytes, write);
  });
}

TotalFiles::TotalFiles(const profile::Recording& recording, std::string folder,
                       const store::FolderContents& contents)
    : recording_(recording), folder_(std::move(folder)), contents_(contents) {
  for (const Scope scope : both_scopes) {
    if (!contents.evolution) continue;
    attempt([&] {
      evolutions_.emplace_back(recording, scope, make_subfolder(folder_, scope, "evolution"),
                               contents.is_bounded);
    });
  }
}

bool TotalFiles::attempt(const std::function<void()>& step) {
  const std::string failure = failure_of(step);
  if (failure_.empty()) failure_ = failure;
  return failure.empty();
}

void TotalFiles::add(const attribute::Window& window, const attribute::WindowShares& shares) {
  evolutions_.remove_if(
      [&](report::EvolutionFiles& files) { return !attempt([&] { files.add(window, shares); }); });
}

void TotalFiles::write_totals(const profile::Profile& profile, Scope scope, const std::string& folder) {
  report::ProfileCsv csv(profile.calls);
  profile::View view(profile, scope);
  const auto path_in = [&](const char* below) {
    os::make_directories(folder + below);
    return folder + below + "/energy.csv";
  };
  attempt([&] {
    os::replace_file(path_in("/total/methods"),
                     csv.methods(view, profile.costs, 1, bound(contents_, max_methods_bytes)));
  });
  attempt([&] {
    if (!contents_.call_trees) return;
    os::replace_file(path_in("/total/calltree"), [&](const os::WritePiece& write) {
      csv.call_tree(view.tree(profile.costs), 1, bound(contents_, max_call_tree_bytes), write);
    });
  });
  has_folded_ |= csv.has_folded();
}

void TotalFiles::finish(bool is_replayed) {
  for (const Scope scope : both_scopes)
    write_totals(*recording_.profile, scope, folder_ + "/" + to_string(scope));
  if (recording_.gpu) write_totals(recording_.gpu->kernels, Scope::all, folder_ + "/gpu");
  if (!is_replayed) return;
  for (report::EvolutionFiles& files : evolutions_) {
    attempt([&] { files.finish(); });
    has_folded_ |= files.has_folded();
  }
}

}  // namespace joules::workflow
