#include "workflow/results_folder.hpp"

#include <filesystem>

#include "os/path.hpp"
#include "report/page/pages.hpp"
#include "store/result_json.hpp"
#include "text/strings.hpp"
#include "workflow/profile_warnings.hpp"

namespace joules::workflow {
namespace {

// About six hours of a large profile.
constexpr std::size_t max_unwritten_log_bytes = 256 << 20;

}  // namespace

void LogSink::begin(const profile::Recording& recording) {
  folder_ = store::make_folder(parent_, recording, rank_);
  log_.emplace(folder_ + "/" + store::profile_log_name, rank_);
}

void LogSink::checkpoint(const profile::Recording& recording, const record::Recent& /*recent*/) {
  const std::string error = outage_.attempt([&] { log_->checkpoint(recording); });
  if (log_->unwritten_bytes() > max_unwritten_log_bytes) throw Error(error);
}

// Returns the copy's path, or nothing if that fails too.
std::string LogSink::save_elsewhere() const {
  std::error_code ignored;
  const std::string path = os::from_path(std::filesystem::temp_directory_path(ignored) /
                                         os::to_path(std::string(text::base_name(folder_)) + ".joules"));
  return failure_of([&] { log_->save_copy(path); }).empty() ? path : "";
}

bool LogSink::replay(profile::Recording& recording, const attribute::Visitor& visit) {
  bool is_replayed = false;
  attempt([&] {
    const std::string error = failure_of([&] { log_->finish(recording); });
    const std::string path = error.empty() ? folder_ : save_elsewhere();
    if (path.empty()) throw Error(error);
    recording.set_ledger(
        profile::replay(recording, store::feed_of(recording, store::logged_windows(recording, path)), visit));
    is_replayed = true;
    if (!error.empty()) throw Error(error + "; the whole recording is saved in " + text::quoted(path));
  });
  return is_replayed;
}

void LogSink::discard() {
  std::error_code ignored;
  if (!folder_.empty()) std::filesystem::remove_all(os::to_path(folder_), ignored);
}

std::string complete_folder(LogSink& log, cluster::Result& result, const store::FolderContents& contents,
                            bool has_folded_live_files) {
  TotalFiles files(result, log.folder(), contents);
  profile::TimelineBuilder timeline(result, report::page_span_count);
  const bool is_replayed =
      log.replay(result, [&](const attribute::Window& window, const attribute::WindowShares& shares) {
        if (!result.run.rank) timeline.add(window, shares);
        files.add(window, shares);
      });
  files.finish(is_replayed);

  domain::Warnings& warnings = result.run.warnings;
  domain::append(warnings, profile_warnings(result));
  if (files.has_folded() || has_folded_live_files) {
    warnings.push_back(
        {"bounded_files",
         "to keep the folder small, its largest CSV files add up their smallest rows under [rest]; "
         "`joules report " +
             text::shell_command({log.folder()}) + " --write all` writes them whole"});
  }
  files.attempt(
      [&] { os::replace_file(log.folder() + "/" + store::summary_name, store::result_json(result)); });
  if (is_replayed && !result.run.rank) {
    files.attempt([&] {
      os::replace_file(log.folder() + "/" + store::page_name, report::profile_page(result, timeline.take()));
    });
  }
  return log.failure().empty() ? files.failure() : log.failure();
}

}  // namespace joules::workflow
