#pragma once

#include <optional>
#include <string>

#include "compare/comparison.hpp"
#include "profile/selection.hpp"
#include "profile/timeline.hpp"
#include "report/export/exports.hpp"
#include "store/profile_log.hpp"
#include "workflow/saved_jobs.hpp"

namespace joules::workflow {

/// Whatever `joules report` can open: a profile, a run, a job's ranks, a comparison or a folder of JoularJX.
class SavedResult : public cluster::Result {
 public:
  /// `path` may also be FOLDER@JOB, or a folder of results. The newest is then opened, other than `taken`.
  explicit SavedResult(const std::string& path, const std::string& taken = "");

  /// What was opened, and among how many results it was chosen.
  const std::string& path() const { return path_; }
  std::size_t choice_count() const { return choice_count_; }
  /// Throws Error if a word names nothing, or the result cannot be narrowed.
  void narrow_to(const profile::Selection& selection);
  /// Empty if threads were not told apart.
  std::vector<report::ThreadCost> costs_by_thread() const;

  /// If set, the rest is empty.
  std::optional<compare::Comparison> comparison;
  /// Empty if the result has no timed readings.
  profile::Timeline timeline(std::size_t span_count) const;
  /// The folder of its profile.joules; empty unless it was read from just one.
  const std::string& folder() const { return folder_; }
  /// Divides the windows of that file again, and returns the program's joules.
  double replay(const attribute::Visitor& visit) const;

 private:
  void read_json(const std::string& path);

  std::function<cluster::WindowCursor()> read_windows_;
  std::string path_;
  std::size_t choice_count_ = 1;
  bool has_pooled_threads_ = false;
  std::string folder_;
  std::optional<SavedJob> files_;
  profile::Timeline imported_timeline_;
};

/// Why the result has no table of these, such as "processes", and what has one.
std::string lack_of_table(const SavedResult& result, const std::string& plural);

}  // namespace joules::workflow
