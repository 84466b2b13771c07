#include "workflow/rank_output.hpp"

#include <algorithm>

#include "os/file.hpp"
#include "os/system.hpp"
#include "process/signals.hpp"
#include "store/folder.hpp"
#include "text/encoding.hpp"
#include "text/strings.hpp"
#include "workflow/saved_jobs.hpp"

namespace joules::workflow {
namespace {

constexpr std::int64_t longest_wait_for_ranks_ns = 5'000'000'000;
// Merging more would keep the job's nodes waiting for many seconds.
constexpr std::uint64_t max_unasked_merge_bytes = 50'000'000;
constexpr std::uint64_t max_unasked_merge_ranks = 1024;

bool has_ended(const SavedJob& job) {
  return std::ssize(job.logs) == job.first_rank().count &&
         std::all_of(job.logs.begin(), job.logs.end(), [](const RankFile& log) {
           return os::status(log.path + "/" + store::summary_name).has_value();
         });
}

bool is_large(std::uint64_t rank_count, const std::string& folder) {
  const os::FileStatus log = os::status(folder + "/" + store::profile_log_name).value_or(os::FileStatus{});
  return rank_count > max_unasked_merge_ranks || log.size_bytes * rank_count > max_unasked_merge_bytes;
}

}  // namespace

std::string RankOutput::own_file(const std::string& pattern) const {
  if (!rank_) return pattern;
  return domain::has_rank_placeholder(pattern) || (reports() && !job_)
             ? domain::fill_placeholders(pattern, rank_)
             : "";
}

std::string RankOutput::job_file(const std::string& pattern) const {
  return job_ && !domain::has_rank_placeholder(pattern) ? domain::fill_placeholders(pattern, rank_) : "";
}

std::string RankOutput::next_step() const {
  return "\nNext: " + text::shell_command({"joules", "report", report_path_}) +
         (rank_ ? "" : "  # or open " + text::printable(report_path_) + "/" + store::page_name) + "\n";
}

void RankOutput::gather(const std::string& parent, const std::string& folder, bool is_exported,
                        profile::Run& own) {
  report_path_ = rank_ ? parent : folder;
  if (!rank_ || !reports()) return;
  // After a failure, the launcher is to hear of it at once, and end the others.
  const bool may_wait =
      !parent.empty() && !own.has_failed() && (is_exported || !is_large(rank_->count, folder));
  const std::int64_t deadline_ns = os::monotonic_ns() + longest_wait_for_ranks_ns;
  try {
    // The folder is read once more after the last rank's end, for a region table that came just before it.
    bool is_last_look = false;
    for (std::int64_t rest_ns = 10'000'000; may_wait && !job_; rest_ns += rest_ns / 2) {
      const FolderSurvey survey = survey_folder(parent);
      const auto job = std::find_if(survey.jobs.begin(), survey.jobs.end(), [&](const SavedJob& candidate) {
        return !candidate.logs.empty() && candidate.logs.front().path == folder;
      });
      // Where the launcher does not tell the job's size, it shows only now.
      if (job == survey.jobs.end() || (!is_exported && is_large(job->logs.size(), folder))) break;
      if (survey.jobs.size() + survey.results.size() > 1) report_path_ = parent + "@" + job->name;
      const std::int64_t left_ns = deadline_ns - os::monotonic_ns();
      if (is_last_look || left_ns <= 0 || process::SignalScope::received() != 0) {
        job_ = merge_job(*job);
      } else if (has_ended(*job)) {
        is_last_look = true;
      } else {
        os::sleep_ns(std::min({rest_ns, left_ns, longest_wait_for_ranks_ns / 10}));
      }
    }
  } catch (const Error& error) {
    own.warnings.push_back({"merge_failed", std::string("the ranks could not be merged: ") + error.what()});
  }
  if (!job_ && rank_->may_have_peers()) own.warnings.push_back(cluster::one_rank_caution(*rank_));
}

}  // namespace joules::workflow
