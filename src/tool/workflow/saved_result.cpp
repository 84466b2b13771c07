#include "workflow/saved_result.hpp"

#include <algorithm>
#include <tuple>

#include "import/joularjx_reader.hpp"
#include "os/path.hpp"
#include "os/system.hpp"
#include "store/comparison_json.hpp"
#include "store/input_limits.hpp"
#include "store/run_json.hpp"
#include "text/encoding.hpp"
#include "text/number.hpp"
#include "text/strings.hpp"

namespace joules::workflow {
namespace {

constexpr std::size_t max_listed = 20;

struct Choice {
  std::string path;
  std::int64_t unix_ms = 0;
  std::optional<SavedJob> job;
};

// A result's name ends in the time of its start, in milliseconds, unless somebody has renamed it.
std::int64_t start_unix_ms(const std::string& folder) {
  constexpr std::size_t time_digits = 13;
  const std::string ending = folder.substr(folder.rfind('-') + 1);
  if (const auto ms = text::parse_unsigned(ending); ms && ending.size() == time_digits)
    return static_cast<std::int64_t>(*ms);
  const auto status = os::status(store::has_log(folder) ? folder + "/" + store::profile_log_name : folder);
  return status.value_or(os::FileStatus{}).modified_unix_ns / 1'000'000;
}

// The results in a folder, the newest first.
std::vector<Choice> choices_in(const std::string& folder) {
  FolderSurvey survey = survey_folder(folder);
  std::vector<Choice> choices;
  choices.reserve(survey.results.size() + survey.jobs.size());
  for (const std::string& path : survey.results) choices.push_back({path, start_unix_ms(path)});
  for (auto job = survey.jobs.rbegin(); job != survey.jobs.rend(); ++job)
    choices.push_back({folder + "@" + job->name, job->first_rank().unix_ns / 1'000'000, std::move(*job)});
  if (choices.empty()) {
    throw Error(text::quoted(folder) +
                " holds no result; name a folder that `joules profile`, `joules run -o` or JoularJX wrote, "
                "or one with the region tables of a job's ranks");
  }
  std::stable_sort(choices.begin(), choices.end(),
                   [](const Choice& a, const Choice& b) { return a.unix_ms > b.unix_ms; });
  return choices;
}

Error no_such_job(const std::string& name, const std::string& folder, const std::vector<Choice>& choices) {
  std::string message = "there is no job " + text::quoted(name) + ": " + text::quoted(folder) + " holds " +
                        text::counted(choices.size(), "result") + "; name one (the newest is first):";
  for (const Choice& choice : std::span(choices).first(std::min(choices.size(), max_listed))) {
    message += "\n  " + text::printable(text::shell_command({choice.path}));
    if (!choice.job) continue;
    const domain::Rank& rank = choice.job->first_rank();
    message += "  # a job of " +
               std::to_string(std::max<std::int64_t>(rank.count, std::ssize(choice.job->logs))) + ", " +
               os::format_utc(rank.unix_ns);
  }
  if (choices.size() > max_listed)
    message += "\n  and " + text::counted(choices.size() - max_listed, "older one");
  return Error(message);
}

// The results that a folder or FOLDER@JOB may mean. Any other path is taken to be a result.
std::vector<Choice> choices_at(const std::string& path) {
  const std::size_t at = os::status(path) ? std::string::npos : path.rfind('@');
  const std::string folder = path.substr(0, at);
  if (!os::is_directory(folder)) return {{path}};
  std::vector<Choice> choices = choices_in(folder);
  if (at == std::string::npos) return choices;
  for (Choice& choice : choices) {
    if (choice.job && choice.path == path) return {std::move(choice)};
  }
  throw no_such_job(path.substr(at + 1), folder, choices);
}

bool is_same_path(const std::string& a, const std::string& b) {
  std::error_code ignored;
  return a == b || std::filesystem::equivalent(os::to_path(a), os::to_path(b), ignored);
}

bool looks_like_json(const std::string& path) {
  std::string start;
  std::uint64_t offset = 0;
  os::read_text_at(os::File::open(path), offset, 64, start);
  return store::is_json_file(start, path);
}

}  // namespace

SavedResult::SavedResult(const std::string& path, const std::string& taken) {
  std::vector<Choice> choices = choices_at(path);
  choice_count_ = choices.size();
  Choice& chosen = choices[choices.size() > 1 && is_same_path(choices.front().path, taken) ? 1 : 0];
  path_ = chosen.path;
  if (chosen.job) {
    static_cast<cluster::Result&>(*this) = merge_job(files_.emplace(std::move(*chosen.job)));
    return;
  }
  profile::Recording& recording = *this;
  const std::string& result = path_;
  if (os::is_directory(result) && !store::has_log(result)) {
    if (os::status(result + "/" + store::summary_name))
      throw Error(text::quoted(result) + " has lost its " + store::profile_log_name +
                  "; copy that too, or record it anew");
    std::tie(recording, imported_timeline_) = import::read_joularjx_folder(result);
  } else if (!os::is_directory(result) && looks_like_json(result)) {
    read_json(result);
  } else {
    cluster::RankRecording loaded = store::load_log(result);
    read_windows_ = std::move(loaded.read_windows);
    has_pooled_threads_ = loaded.has_pooled_threads;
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

std::string lack_of_table(const SavedResult& result, const std::string& plural) {
  const std::string lack = " has no table of " + plural;
  if (result.comparison) return "a comparison" + lack + "; name a folder that `joules profile` wrote";
  if (result.job) return "a merged job" + lack + "; name the folder of one rank";
  if (result.folder().empty() && !result.profile)
    return "this JSON file" + lack + "; name the result's folder";
  if (!result.profile && !result.tasks.is_empty())
    return "a run" + lack + "; record it with `joules profile`";
  return std::string(result.profile ? "this profile" : "this run") + lack +
         ": the version or the system that recorded it kept none; record it anew, on Linux";
}

void SavedResult::narrow_to(const profile::Selection& selection) {
  if (run.processes && tasks.is_empty())
    throw Error("a JSON file cannot be narrowed; name the result's folder");
  if (tasks.is_empty())
    throw Error(lack_of_table(*this, selection.processes.empty() ? "threads" : "processes"));
  if (!profile && !selection.threads.empty()) throw Error(lack_of_table(*this, "threads"));
  profile::narrow(*this, selection, store::feed_of(*this, read_windows_));
  run.warnings.push_back({"narrowed", "this is only " + narrowing.value().title +
                                          "; the rest of the program counts as other processes"});
  if (std::exchange(gpu, std::nullopt)) {
    run.warnings.push_back({"narrowed_gpu_kernels",
                            "GPU kernels are not told apart by process or thread, so they are left out"});
  }
  if (has_pooled_threads_) {
    run.warnings.push_back({"pooled_threads",
                            "to keep this long recording small, threads of one name were pooled: each shows "
                            "its own time, but the functions of the whole pool"});
  }
}

std::vector<report::ThreadCost> SavedResult::costs_by_thread() const {
  if (tasks.is_empty()) return {};
  std::map<std::pair<std::uint32_t, std::uint32_t>, profile::Cost> sums;
  replay([&](const attribute::Window& window, const attribute::WindowShares& shares) {
    for (std::size_t i = 0; i < window.activities.size(); ++i) {
      const attribute::Activity& activity = window.activities[i];
      sums[{activity.site, activity.task}] += {shares.activity_joules[i], activity.cpu_seconds};
    }
  });
  std::vector<report::ThreadCost> costs;
  costs.reserve(sums.size());
  for (const auto& [key, cost] : sums) costs.push_back({key.first, key.second, cost});
  return costs;
}

double SavedResult::replay(const attribute::Visitor& visit) const {
  return profile::replay(*this, store::feed_of(*this, read_windows_), visit).program;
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
