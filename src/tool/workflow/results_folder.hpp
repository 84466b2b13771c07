#pragma once

#include <optional>
#include <string>
#include <vector>

#include "record/profile_observer.hpp"
#include "record/run_observer.hpp"
#include "report/export/profile_csv.hpp"
#include "store/folder.hpp"
#include "store/profile_log.hpp"

namespace joules::workflow {

/// appName-PID-start_timestamp in `parent`, filled while the program runs and completed after it. A rank's is
/// appName-HOST-rankN-PID-start_timestamp, and has no page.
class ResultsFolder final : public record::ProfileObserver {
 public:
  ResultsFolder(std::string parent, store::FolderContents contents, std::optional<domain::Rank> rank)
      : parent_(std::move(parent)), contents_(contents), rank_(std::move(rank)) {}
  const std::string& path() const { return path_; }

  void begin(const profile::Profile& profile) override;
  void add(const profile::Profile& profile, const profile::Slice& slice) override {
    log_->add(profile, slice);
  }
  void checkpoint(const profile::Profile& profile, std::span<const profile::SiteCost> recent,
                  double seconds) override;
  /// Gives the profile its final costs, and writes all that follows from them.
  void finish(profile::Profile& profile);
  /// For a command that could not start.
  void discard();

 private:
  std::string folder(profile::Scope scope, const char* below) const;
  void write_totals(const profile::Profile& profile) const;

  std::string parent_;
  store::FolderContents contents_;
  std::optional<domain::Rank> rank_;
  std::string path_;
  std::optional<store::ProfileLogWriter> log_;
  std::optional<report::ProfileCsv> csv_;
  std::vector<profile::View> views_;
  bool has_runtime_files_ = false;
};

/// The same folder for `joules run -o`: the timed readings and the summary.
class RunFolder final : public record::RunObserver {
 public:
  RunFolder(std::string parent, std::vector<std::string> command, std::optional<domain::Rank> rank);
  const std::string& path() const { return path_; }
  void begin(int pid, const std::vector<std::string>& domain_names) override;
  void add(const profile::Slice& slice) override { log_->add(profile_, slice); }
  void checkpoint(const profile::Run& so_far) override;
  void end(const profile::Run& run) override;

 private:
  std::string parent_;
  std::string path_;
  std::optional<domain::Rank> rank_;
  profile::Profile profile_;
  std::optional<store::ProfileLogWriter> log_;
};

}  // namespace joules::workflow
