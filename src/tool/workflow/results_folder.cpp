#include "workflow/results_folder.hpp"

#include <filesystem>
#include <list>

#include "os/path.hpp"
#include "os/system.hpp"
#include "report/export/evolution_files.hpp"
#include "report/page/pages.hpp"
#include "store/result_json.hpp"

namespace joules::workflow {
namespace {

using profile::Scope;

constexpr std::array scopes = {Scope::all, Scope::app};

std::string make_subfolder(const LogSink& log, Scope scope, const char* below) {
  std::string path = log.folder() + "/" + to_string(scope) + "/" + below;
  os::make_directories(path);
  return path;
}

}  // namespace

void LogSink::begin(const profile::Recording& recording) {
  folder_ = store::make_folder(parent_, recording, rank_);
  log_.emplace(folder_ + "/" + store::profile_log_name, rank_);
}

void LogSink::replay(profile::Recording& recording, const attribute::Visitor& visit) {
  attempt([&] {
    log_->finish(recording);
    recording.set_ledger(profile::replay(
        recording, store::feed_of(recording, store::logged_windows(recording, folder_)), visit));
  });
}

void LogSink::discard() {
  std::error_code ignored;
  if (!folder_.empty()) std::filesystem::remove_all(os::to_path(folder_), ignored);
}

void RuntimeSink::begin(const profile::Recording& recording) {
  folder_ = make_subfolder(log_, scope_, is_call_tree_ ? "runtime/calltree" : "runtime/methods");
  view_.emplace(*recording.profile, scope_);
  csv_.emplace(recording.profile->calls);
}

void RuntimeSink::checkpoint(const profile::Recording& /*recording*/, const record::Recent& recent) {
  // The scrap of a second at the end says less than the whole one before it.
  if (recent.seconds <= 0 || (has_written_ && recent.seconds < 0.5)) return;
  has_written_ = true;
  const std::string path =
      folder_ + (overwrites_ ? "/power.csv" : "/power-" + std::to_string(os::unix_ns() / 1'000'000) + ".csv");
  if (!is_call_tree_) return os::replace_file(path, csv_->methods(*view_, recent.costs, recent.seconds));
  os::replace_file(path, [&](const os::WritePiece& write) {
    csv_->call_tree(view_->tree(recent.costs), recent.seconds, write);
  });
}

std::vector<RuntimeSink> runtime_sinks(const LogSink& log, const store::FolderContents& contents) {
  std::vector<RuntimeSink> sinks;
  for (const Scope scope : scopes) {
    if (contents.runtime_methods.enabled)
      sinks.emplace_back(log, scope, false, contents.runtime_methods.overwrite);
    if (contents.call_trees && contents.runtime_call_trees.enabled)
      sinks.emplace_back(log, scope, true, contents.runtime_call_trees.overwrite);
  }
  return sinks;
}

std::string complete_folder(LogSink& log, cluster::Result& result, const store::FolderContents& contents) {
  std::string failure;
  const auto attempt = [&](const auto& step) {
    try {
      step();
      return true;
    } catch (const Error& error) {
      if (failure.empty()) failure = error.what();
      return false;
    }
  };
  std::list<report::EvolutionFiles> evolutions;
  for (const Scope scope : scopes) {
    if (contents.evolution)
      attempt([&] { evolutions.emplace_back(result, scope, make_subfolder(log, scope, "evolution")); });
  }
  profile::TimelineBuilder timeline(result, report::page_span_count);
  log.replay(result, [&](const attribute::Window& window, const attribute::WindowShares& shares) {
    if (!result.run.rank) timeline.add(window, shares);
    evolutions.remove_if(
        [&](report::EvolutionFiles& files) { return !attempt([&] { files.add(window, shares); }); });
  });

  const profile::Profile& profile = *result.profile;
  domain::append(result.run.warnings, profile::filter_warnings(profile));
  domain::append(result.run.warnings, profile::doubt_warnings(profile));
  attempt([&] { os::replace_file(log.folder() + "/" + store::summary_name, store::result_json(result)); });
  report::ProfileCsv csv(profile.calls);
  for (const Scope scope : scopes) {
    profile::View view(profile, scope);
    attempt([&] {
      os::replace_file(make_subfolder(log, scope, "total/methods") + "/energy.csv",
                       csv.methods(view, profile.costs, 1));
    });
    if (!contents.call_trees) continue;
    attempt([&] {
      os::replace_file(
          make_subfolder(log, scope, "total/calltree") + "/energy.csv",
          [&](const os::WritePiece& write) { csv.call_tree(view.tree(profile.costs), 1, write); });
    });
  }
  if (!log.failure().empty()) return log.failure();
  for (report::EvolutionFiles& files : evolutions) attempt([&] { files.finish(); });
  if (!result.run.rank)
    attempt([&] {
      os::replace_file(log.folder() + "/report.html", report::profile_page(result, timeline.take()));
    });
  return failure;
}

}  // namespace joules::workflow
