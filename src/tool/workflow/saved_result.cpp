#include "workflow/saved_result.hpp"

#include <algorithm>
#include <tuple>

#include "import/joularjx_reader.hpp"
#include "os/system.hpp"
#include "store/comparison_json.hpp"
#include "store/input_limits.hpp"
#include "store/run_json.hpp"
#include "text/encoding.hpp"
#include "text/strings.hpp"

namespace joules::workflow {
namespace {

constexpr std::size_t max_listed = 20;

bool has_log(const std::string& folder) {
  return os::status(folder + "/" + store::profile_log_name).has_value();
}

// A result's name ends in the time of its start, in milliseconds.
Error choice_needed(const std::string& folder, const FolderSurvey& survey) {
  std::vector<std::pair<std::string, std::string>> choices;
  choices.reserve(survey.results.size() + survey.jobs.size());
  for (const std::string& path : survey.results)
    choices.emplace_back(path.substr(path.rfind('-') + 1), text::shell_command({path}));
  for (auto job = survey.jobs.rbegin(); job != survey.jobs.rend(); ++job) {
    const domain::Rank& rank = job->first_rank();
    choices.emplace_back(std::to_string(rank.unix_ns / 1'000'000),
                         text::shell_command({folder + "@" + job->name}) + "  # a job of " +
                             std::to_string(std::max<std::int64_t>(rank.count, std::ssize(job->logs))) +
                             ", " + os::format_utc(rank.unix_ns));
  }
  std::stable_sort(choices.begin(), choices.end(),
                   [](const auto& a, const auto& b) { return a.first > b.first; });
  std::string message = text::quoted(folder) + " holds " + std::to_string(choices.size()) +
                        " results; name one (the newest is first):";
  for (std::size_t index = 0; index < std::min(choices.size(), max_listed); ++index)
    message += "\n  " + text::printable(choices[index].second);
  if (choices.size() > max_listed)
    message += "\n  and " + std::to_string(choices.size() - max_listed) + " older ones";
  return Error(message);
}

// Surveys a folder with one result in it, or FOLDER@JOB. Any other path is taken to be a result.
FolderSurvey only_result_at(const std::string& path) {
  const std::size_t at = os::status(path) ? std::string::npos : path.rfind('@');
  const std::string folder = path.substr(0, at);
  if (!os::is_directory(folder)) return {.results = {path}};
  FolderSurvey survey = survey_folder(folder);
  const std::size_t count = survey.jobs.size() + survey.results.size();
  if (count == 0) {
    throw Error(text::quoted(folder) +
                " holds no result; name a folder that `joules profile`, `joules run -o` or JoularJX wrote, "
                "or one with the region tables of a job's ranks");
  }
  if (at == std::string::npos && count == 1) return survey;
  if (at == std::string::npos) throw choice_needed(folder, survey);
  for (SavedJob& job : survey.jobs) {
    if (job.name == path.substr(at + 1)) return {.jobs = {std::move(job)}};
  }
  throw Error("there is no job " + text::quoted(path.substr(at + 1)) + ": " +
              choice_needed(folder, survey).what());
}

bool looks_like_json(const std::string& path) {
  std::string start;
  std::uint64_t offset = 0;
  os::read_text_at(os::File::open(path), offset, 64, start);
  return text::trim(start).starts_with('{') || text::to_lower(path).ends_with(".json");
}

}  // namespace

SavedResult::SavedResult(const std::string& path) {
  FolderSurvey found = only_result_at(path);
  if (!found.jobs.empty()) {
    static_cast<cluster::Result&>(*this) = merge_job(files_.emplace(std::move(found.jobs.front())));
    return;
  }
  profile::Recording& recording = *this;
  const std::string& result = found.results.front();
  if (os::is_directory(result) && !has_log(result)) {
    if (os::status(result + "/" + store::summary_name))
      throw Error(text::quoted(result) + " has lost its " + store::profile_log_name +
                  "; copy that too, or record it anew");
    std::tie(recording, imported_timeline_) = import::read_joularjx_folder(result);
  } else if (!os::is_directory(result) && looks_like_json(result)) {
    read_json(result);
  } else {
    cluster::RankRecording loaded = store::load_log(result);
    read_windows_ = std::move(loaded.read_windows);
    recording = std::move(loaded);
    folder_ = os::is_directory(result)
                  ? result
                  : result.substr(0, result.size() - text::base_name(result).size()) + ".";
  }
  if (run.rank && run.rank->may_have_peers()) run.warnings.push_back(cluster::one_rank_caution(*run.rank));
}

void SavedResult::read_json(const std::string& path) {
  const std::string content = os::read_text(path, store::max_saved_bytes);
  comparison = store::read_comparison(content, path);
  if (comparison) return;
  run = store::read_run(content, path);
  run.warnings.push_back(
      {"totals_only", "JSON holds only the totals; name the result's folder to see all of it"});
}

double SavedResult::replay(attribute::Visitor visit) const {
  return profile::replay(*this, store::feed_of(*this, read_windows_), std::move(visit)).program;
}

profile::Timeline SavedResult::timeline(std::size_t span_count) const {
  if (files_) {
    cluster::JobTimelineBuilder builder(*this, span_count);
    const cluster::Result again = merge_job(*files_, &builder);
    if (again.site_count() != site_count() || again.job->nodes.size() != job->nodes.size() ||
        again.run.program_cpu_seconds != run.program_cpu_seconds)
      throw Error("the job's files changed while they were read; try again, or wait for its end");
    return builder.take();
  }
  if (!read_windows_) return imported_timeline_;
  profile::TimelineBuilder builder(*this, span_count);
  const double replayed_joules = replay(std::bind_front(&profile::TimelineBuilder::add, &builder));
  profile::Timeline timeline = builder.take();
  // They differ for an old run, whose share was stored without its weights.
  const double scale =
      replayed_joules > 0 && run.ledger.program > 0 ? run.ledger.program / replayed_joules : 1;
  for (profile::Span& span : timeline.spans) {
    span.program_joules *= scale;
    for (profile::SiteCost& part : span.costs) part.cost.joules *= scale;
  }
  return timeline;
}

}  // namespace joules::workflow
