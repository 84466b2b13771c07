// The ranks' files in a folder, sorted into jobs.
#pragma once

#include <string>
#include <vector>

#include "cluster/job_timeline.hpp"
#include "domain/rank.hpp"

namespace joules::workflow {

struct RankFile {
  /// A result's folder, or a region table.
  std::string path;
  domain::Rank rank;
};

struct SavedJob {
  /// The launcher's, with a number if the folder has it more than once.
  std::string name;
  /// At most one of each for a rank, by rank. One of the two may be empty.
  std::vector<RankFile> logs;
  std::vector<RankFile> region_tables;
  domain::Warnings warnings;

  const domain::Rank& first_rank() const { return (logs.empty() ? region_tables : logs).front().rank; }
};

struct FolderSurvey {
  /// The oldest first.
  std::vector<SavedJob> jobs;
  /// The folders of results that are no rank's.
  std::vector<std::string> results;
};

/// Looks at the folder and two levels below it. A rank's own folder is a result, and no job.
FolderSurvey survey_folder(const std::string& folder);

/// Reads one node's ranks at a time. A rank that cannot be read is named in a warning.
cluster::Result merge_job(const SavedJob& job, cluster::JobTimelineBuilder* timeline = nullptr);

}  // namespace joules::workflow
