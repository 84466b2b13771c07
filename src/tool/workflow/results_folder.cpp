#include "workflow/results_folder.hpp"

#include <filesystem>
#include <locale>

#include "os/path.hpp"
#include "os/system.hpp"
#include "report/export/evolution_files.hpp"
#include "report/page/pages.hpp"
#include "report/terminal/terminal.hpp"
#include "store/result_json.hpp"
#include "store/run_json.hpp"
#include "text/strings.hpp"

namespace joules::workflow {
namespace {

using profile::Scope;

constexpr std::array scopes = {Scope::all, Scope::app};
constexpr std::int64_t millisecond_ns = 1'000'000;

std::string make_folder(const std::string& parent, const profile::Profile& profile,
                        const std::optional<domain::Rank>& rank) {
  std::string name = domain::safe_in_file_name(text::base_name(profile.run.command.front()));
  if (rank) name += "-" + domain::safe_in_file_name(rank->host) + "-rank" + std::to_string(rank->number);
  std::string path = parent + (parent.ends_with('/') ? "" : "/") + name + "-" + std::to_string(profile.pid) +
                     "-" + std::to_string(profile.start_unix_ns / millisecond_ns);
  os::make_directories(path);
  return path;
}

}  // namespace

std::string ResultsFolder::folder(Scope scope, const char* below) const {
  return path_ + "/" + to_string(scope) + "/" + below;
}

void ResultsFolder::begin(const profile::Profile& profile) {
  path_ = make_folder(parent_, profile, rank_);
  for (const Scope scope : scopes) {
    os::make_directories(folder(scope, "total/methods"));
    if (contents_.call_trees) os::make_directories(folder(scope, "total/calltree"));
    if (contents_.runtime_methods.enabled) os::make_directories(folder(scope, "runtime/methods"));
    if (contents_.call_trees && contents_.runtime_call_trees.enabled)
      os::make_directories(folder(scope, "runtime/calltree"));
    if (contents_.evolution) os::make_directories(folder(scope, "evolution"));
    views_.emplace_back(profile, scope);
  }
  csv_.emplace(profile.calls);
  log_.emplace(path_ + "/" + store::profile_log_name, rank_);
}

void ResultsFolder::checkpoint(const profile::Profile& profile, std::span<const profile::SiteCost> recent,
                               double seconds) {
  log_->checkpoint(profile);
  // The scrap of a second at the end says less than the whole one before it.
  if (seconds <= 0 || (has_runtime_files_ && seconds < 0.5)) return;
  has_runtime_files_ = true;
  const auto file_name = [](const store::FolderContents::Runtime& runtime) {
    return runtime.overwrite ? std::string("/power.csv")
                             : "/power-" + std::to_string(os::unix_ns() / millisecond_ns) + ".csv";
  };
  for (profile::View& view : views_) {
    if (contents_.runtime_methods.enabled) {
      os::replace_file(folder(view.scope(), "runtime/methods") + file_name(contents_.runtime_methods),
                       csv_->methods(view, recent, seconds));
    }
    if (contents_.call_trees && contents_.runtime_call_trees.enabled) {
      os::replace_file(
          folder(view.scope(), "runtime/calltree") + file_name(contents_.runtime_call_trees),
          [&](const os::WritePiece& write) { csv_->call_tree(view.tree(recent), seconds, write); });
    }
  }
}

void ResultsFolder::finish(profile::Profile& profile) {
  views_.clear();
  csv_.reset();
  profile.run.rank = rank_;
  log_->finish(profile, true);

  std::vector<report::EvolutionFiles> evolutions;
  for (const Scope scope : scopes) {
    if (contents_.evolution) evolutions.emplace_back(profile, scope, folder(scope, "evolution"));
  }
  profile::TimelineBuilder timeline(profile, report::page_span_count);
  store::ProfileLog(path_).replay(profile,
                                  [&](const profile::Slice& slice, const attribute::WindowShares& shares) {
                                    if (!rank_) timeline.add(slice, shares);
                                    for (report::EvolutionFiles& evolution : evolutions)
                                      evolution.add(slice, shares);
                                  });
  domain::append(profile.run.warnings, profile::filter_warnings(profile));
  os::replace_file(path_ + "/summary.json", store::profile_json(profile));
  write_totals(profile);
  for (report::EvolutionFiles& evolution : evolutions) evolution.finish();
  if (!rank_) os::replace_file(path_ + "/report.html", report::profile_page(profile, timeline.take()));
}

void ResultsFolder::write_totals(const profile::Profile& profile) const {
  report::ProfileCsv csv(profile.calls);
  for (const Scope scope : scopes) {
    profile::View view(profile, scope);
    os::replace_file(folder(scope, "total/methods/energy.csv"), csv.methods(view, profile.costs, 1));
    if (!contents_.call_trees) continue;
    os::replace_file(folder(scope, "total/calltree/energy.csv"),
                     [&](const os::WritePiece& write) { csv.call_tree(view.tree(profile.costs), 1, write); });
  }
}

void ResultsFolder::discard() {
  std::error_code ignored;
  if (!path_.empty()) std::filesystem::remove_all(os::to_path(path_), ignored);
}

RunFolder::RunFolder(std::string parent, std::vector<std::string> command, std::optional<domain::Rank> rank)
    : parent_(std::move(parent)), rank_(std::move(rank)) {
  profile_.calls = profile::CallTable::of_whole_program(std::string(text::base_name(command.front())));
  profile_.run.command = std::move(command);
}

void RunFolder::begin(int pid, const std::vector<std::string>& domain_names) {
  profile_.pid = pid;
  profile_.start_unix_ns = os::unix_ns();
  profile_.domain_names = domain_names;
  path_ = make_folder(parent_, profile_, rank_);
  log_.emplace(path_ + "/" + store::profile_log_name, rank_);
}

void RunFolder::checkpoint(const profile::Run& so_far) {
  profile_.run = so_far;
  profile_.start_unix_ns = so_far.context().start_unix_ns;
  log_->checkpoint(profile_);
}

void RunFolder::end(const profile::Run& run) {
  profile_.run = run;
  profile_.start_unix_ns = run.context().start_unix_ns;
  profile_.run.rank = rank_;
  log_->finish(profile_, false);
  os::replace_file(path_ + "/summary.json", store::run_json(profile_.run));
}

}  // namespace joules::workflow
