// The sinks and the last steps that fill a result's folder.
#pragma once

#include "record/sink.hpp"
#include "report/export/profile_csv.hpp"
#include "store/profile_log.hpp"

namespace joules::workflow {

/// Makes the folder, and logs every window into it.
class LogSink final : public record::Sink {
 public:
  LogSink(std::string parent, std::optional<domain::Rank> rank)
      : parent_(std::move(parent)), rank_(std::move(rank)) {}

  const std::string& folder() const { return folder_; }

  void begin(const profile::Recording& recording) override;
  void add(const profile::Recording& recording, const attribute::Window& window) override {
    log_->add(recording, window);
  }
  void checkpoint(const profile::Recording& recording, const record::Recent& /*recent*/) override {
    log_->checkpoint(recording);
  }

  /// Stores the final weights, and divides every window by them, as a report on the file will. If the log has
  /// failed, the recording keeps the costs that it was given while it ran.
  void replay(profile::Recording& recording, const attribute::Visitor& visit = {});
  /// Removes the folder of a command that could not start.
  void discard();

 private:
  std::string parent_;
  std::optional<domain::Rank> rank_;
  std::string folder_;
  std::optional<store::ProfileLogWriter> log_;
};

/// One view's power in the last second, by method or by call tree.
class RuntimeSink final : public record::Sink {
 public:
  /// The log begins first.
  RuntimeSink(const LogSink& log, profile::Scope scope, bool is_call_tree, bool overwrites)
      : log_(log), scope_(scope), is_call_tree_(is_call_tree), overwrites_(overwrites) {}

  void begin(const profile::Recording& recording) override;
  void checkpoint(const profile::Recording& recording, const record::Recent& recent) override;

 private:
  const LogSink& log_;
  profile::Scope scope_;
  bool is_call_tree_;
  bool overwrites_;
  std::string folder_;
  std::optional<profile::View> view_;
  std::optional<report::ProfileCsv> csv_;
  bool has_written_ = false;
};

std::vector<RuntimeSink> runtime_sinks(const LogSink& log, const store::FolderContents& contents);

/// Replays the log of a result that has a profile, and writes all that follows from its costs. A rank gets no
/// page. One failure costs no other file; the first is returned.
std::string complete_folder(LogSink& log, cluster::Result& result, const store::FolderContents& contents);

}  // namespace joules::workflow
