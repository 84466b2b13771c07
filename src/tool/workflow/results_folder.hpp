// The log of a result's folder, and the last steps that fill the folder.
#pragma once

#include "store/profile_log.hpp"
#include "workflow/csv_files.hpp"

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
  void checkpoint(const profile::Recording& recording, const record::Recent& recent) override;
  void rename(const profile::Recording& recording,
              const std::map<std::uint32_t, profile::Function>& functions) override {
    log_->add_late_names(recording, functions);
  }

  /// Stores the final weights, and divides every window by them, as a report on the file will. False if the
  /// log is lost: the recording then keeps the costs that it was given while it ran.
  bool replay(profile::Recording& recording, const attribute::Visitor& visit = {});
  /// Removes the folder of a command that could not start.
  void discard();

 private:
  std::string save_elsewhere() const;

  std::string parent_;
  std::optional<domain::Rank> rank_;
  std::string folder_;
  std::optional<store::ProfileLogWriter> log_;
  Outage outage_{"the recording goes on in memory until it can be written"};
};

/// Replays the log of a result that has a profile, and writes all that follows from its costs. A rank gets no
/// page. One failure costs no other file; the first is returned.
std::string complete_folder(LogSink& log, cluster::Result& result, const store::FolderContents& contents,
                            bool has_folded_live_files = false);

}  // namespace joules::workflow
