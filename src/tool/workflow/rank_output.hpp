// Under a launcher, every rank runs the same command line. Only rank 0 reports, and for the whole job if it
// can. Outside a job, this process is as rank 0.
#pragma once

#include <optional>
#include <string>

#include "cluster/job.hpp"
#include "meter/launcher.hpp"

namespace joules::workflow {

class RankOutput {
 public:
  const std::optional<domain::Rank>& rank() const { return rank_; }
  bool reports() const { return !rank_ || rank_->number == 0; }

  /// The file for this rank's own result; empty unless the name has %r or no job's result takes its place.
  std::string own_file(const std::string& pattern) const;
  /// The file that the job's result goes to, once that is merged.
  std::string job_file(const std::string& pattern) const;

  /// In rank 0, after its own results are in `folder`: waits briefly for the others, and merges them. If that
  /// is not to be had, and there are others, `own` gets a warning that says so. `parent` is empty without -o.
  void gather(const std::string& parent, const std::string& folder, bool is_exported, profile::Run& own);
  const std::optional<cluster::Result>& job() const { return job_; }
  /// The line that names the `joules report` command.
  std::string next_step() const;

 private:
  std::optional<domain::Rank> rank_ = meter::find_rank();
  std::optional<cluster::Result> job_;
  std::string report_path_;
};

}  // namespace joules::workflow
