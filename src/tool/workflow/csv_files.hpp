// The CSV files of a profile's folder, and the bound on each kind.
#pragma once

#include <list>

#include "record/sink.hpp"
#include "report/export/evolution_files.hpp"
#include "report/export/profile_csv.hpp"
#include "store/folder.hpp"
#include "workflow/outage.hpp"

namespace joules::workflow {

/// Each view's power in the last second, by method and by call tree.
class LiveFiles final : public record::Sink {
 public:
  /// `folder` must be set when begin() is called, and outlive this.
  LiveFiles(const std::string& folder, const store::FolderContents& contents, bool warns);

  void begin(const profile::Recording& recording) override;
  void checkpoint(const profile::Recording& recording, const record::Recent& recent) override;
  void rename(const profile::Recording& /*recording*/,
              const std::map<std::uint32_t, profile::Function>& /*functions*/) override {
    has_new_names_ = true;
  }

  /// Why a file could not be written the last time; empty if all could.
  const std::string& latest_error() const { return latest_error_; }
  bool has_folded() const { return has_folded_; }

 private:
  struct File {
    profile::View view;
    bool is_call_tree = false;
    bool overwrites = true;
    std::string folder;
    /// That of the latest second.
    std::string path;
  };

  void write(File& file, const record::Recent& recent);

  const std::string& folder_;
  store::FolderContents contents_;
  Outage outage_;
  std::vector<File> files_;
  std::optional<report::ProfileCsv> csv_;
  std::string latest_error_;
  /// What the files show; nothing until they are written.
  std::optional<record::Recent> shown_;
  bool has_new_names_ = false;
  bool has_folded_ = false;
};

/// The files that cover the whole run. One failure costs no other file.
class TotalFiles {
 public:
  TotalFiles(const profile::Recording& recording, std::string folder, const store::FolderContents& contents);

  /// Takes each window of the replay.
  void add(const attribute::Window& window, const attribute::WindowShares& shares);
  /// The recording's costs are final by now. Without a whole replay, the evolution is left out.
  void finish(bool is_replayed);

  /// Runs a step, and keeps the first Error of all.
  bool attempt(const std::function<void()>& step);
  const std::string& failure() const { return failure_; }
  bool has_folded() const { return has_folded_; }

 private:
  void write_totals(const profile::Profile& profile, profile::Scope scope, const std::string& folder);

  const profile::Recording& recording_;
  std::string folder_;
  store::FolderContents contents_;
  std::list<report::EvolutionFiles> evolutions_;
  std::string failure_;
  bool has_folded_ = false;
};

}  // namespace joules::workflow
