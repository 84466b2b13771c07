#pragma once

#include <optional>
#include <string>

#include "compare/comparison.hpp"
#include "profile/timeline.hpp"
#include "store/profile_log.hpp"
#include "workflow/saved_jobs.hpp"

namespace joules::workflow {

/// Whatever `joules report` can open: a profile, a run, a job's ranks, a comparison or a folder of JoularJX.
class SavedResult : public cluster::Result {
 public:
  /// `path` may also be FOLDER@JOB, or a folder with one result. If it has several, an Error lists them.
  explicit SavedResult(const std::string& path);

  /// If set, the rest is empty.
  std::optional<compare::Comparison> comparison;
  /// Empty if the result has no timed readings.
  profile::Timeline timeline(std::size_t span_count) const;
  /// The folder of its profile.joules; empty unless it was read from just one.
  const std::string& folder() const { return folder_; }
  /// Divides the windows of that file again, and returns the program's joules.
  double replay(attribute::Visitor visit) const;

 private:
  void read_json(const std::string& path);

  std::function<cluster::WindowCursor()> read_windows_;
  std::string folder_;
  std::optional<SavedJob> files_;
  profile::Timeline imported_timeline_;
};

}  // namespace joules::workflow
