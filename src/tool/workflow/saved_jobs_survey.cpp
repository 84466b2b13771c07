#include <algorithm>
#include <map>
#include <tuple>

#include "import/joularjx_reader.hpp"
#include "os/system.hpp"
#include "store/profile_log.hpp"
#include "store/run_json.hpp"
#include "text/strings.hpp"
#include "workflow/saved_jobs.hpp"

namespace joules::workflow {
namespace {

using RankFiles = std::vector<RankFile>;

constexpr int max_survey_depth = 2;
constexpr std::size_t max_unreadable_named = 3;
constexpr std::int64_t start_uncertainty_ns = 50'000'000;

struct Findings {
  RankFiles logs;
  RankFiles region_tables;
  std::vector<std::string> results;
  std::vector<std::string> unreadable;
  std::vector<std::string> errors;
};

// A table starts with its kind, unless a tool such as jq has sorted its keys.
bool looks_like_region_table(const std::string& path) {
  const auto holds = [file = os::File::open(path)](std::size_t max_bytes, std::string_view key) {
    std::string start;
    std::uint64_t offset = 0;
    os::read_text_at(file, offset, std::min<std::uint64_t>(max_bytes, file.status().size_bytes), start);
    return text::contains(start, key);
  };
  return holds(128, "\"regions\"") || holds(os::max_small_file_bytes, "\"readings\"");
}

void look_at_log(const std::string& folder, Findings& found) {
  try {
    if (std::optional<domain::Rank> rank = store::peek_rank(folder)) {
      found.logs.push_back({folder, std::move(*rank)});
    } else {
      found.results.push_back(folder);
    }
  } catch (const Error& error) {
    found.unreadable.push_back(folder);
    found.errors.emplace_back(error.what());
  }
}

void look_at_table(const std::string& path, Findings& found) {
  if (!text::to_lower(path).ends_with(".json") || !looks_like_region_table(path)) return;
  try {
    if (auto table = store::read_region_table(path)) found.region_tables.push_back({path, *table->run.rank});
  } catch (const Error& error) {
    found.errors.emplace_back(error.what());
  }
}

void look_into(const std::string& folder, int depth, Findings& found) {
  if (store::has_log(folder)) {
    return depth == 0 ? found.results.push_back(folder) : look_at_log(folder, found);
  }
  if (import::is_joularjx_folder(folder)) return found.results.push_back(folder);
  if (depth == max_survey_depth) return;
  for (const std::string& name : os::list_directory(folder)) {
    const std::string path = text::path_in(folder, name);
    if (os::is_directory(path)) {
      look_into(path, depth + 1, found);
    } else {
      look_at_table(path, found);
    }
  }
}

struct JobLaunch {
  RankFiles files;
  bool is_guessed = false;
};

// Of files with one job's name and size. If every rank is there equally often, its Nth file is of the Nth
// launch, however far the nodes' clocks disagree. Otherwise a launch ends where a rank comes again.
std::vector<JobLaunch> split_into_launches(RankFiles files) {
  std::sort(files.begin(), files.end(), [](const RankFile& a, const RankFile& b) {
    return std::tie(a.rank.unix_ns, a.path) < std::tie(b.rank.unix_ns, b.path);
  });
  std::map<int, std::size_t> times_of_rank;
  for (const RankFile& file : files) ++times_of_rank[file.rank.number];
  const bool is_even = std::all_of(times_of_rank.begin(), times_of_rank.end(), [&](const auto& entry) {
    return entry.second == times_of_rank.begin()->second;
  });
  std::vector<JobLaunch> launches;
  std::map<int, std::size_t> next_launch_of_rank;
  for (RankFile& file : files) {
    std::size_t& launch = next_launch_of_rank[file.rank.number];
    if (!is_even && launch < launches.size()) launch = launches.size() - 1;
    if (launch == launches.size()) launches.push_back({.is_guessed = !is_even});
    launches[launch++].files.push_back(std::move(file));
  }
  for (JobLaunch& launch : launches) {
    std::sort(launch.files.begin(), launch.files.end(),
              [](const RankFile& a, const RankFile& b) { return a.rank.number < b.rank.number; });
  }
  return launches;
}

std::vector<SavedJob> sort_into_jobs(RankFiles files, RankFiles SavedJob::* member) {
  std::map<std::tuple<std::string, std::string, int>, RankFiles> namesakes;
  for (RankFile& file : files)
    namesakes[{file.rank.launcher, file.rank.job, file.rank.count}].push_back(std::move(file));
  files = RankFiles();
  std::vector<SavedJob> jobs;
  for (auto& [key, alike] : namesakes) {
    for (JobLaunch& launch : split_into_launches(std::move(alike))) {
      SavedJob& job = jobs.emplace_back();
      job.*member = std::move(launch.files);
      if (!launch.is_guessed) continue;
      job.warnings.push_back(
          {"guessed_launches",
           "several jobs here have the same name from their launcher, and some lack ranks: they were told "
           "apart by the nodes' clocks; give each job a folder of its own"});
    }
  }
  return jobs;
}

// Whether the table was written by a program that this job measured.
bool has_written(const SavedJob& job, const domain::Rank& table) {
  const auto log = std::partition_point(job.logs.begin(), job.logs.end(), [&](const RankFile& file) {
    return file.rank.number < table.number;
  });
  const auto identity = [](const domain::Rank& rank) {
    return std::tie(rank.job, rank.count, rank.number, rank.host);
  };
  if (log == job.logs.end() || identity(log->rank) != identity(table) ||
      table.monotonic_ns < log->rank.monotonic_ns)
    return false;
  try {
    const cluster::RankRecording recording = store::read_log(log->path);
    return table.monotonic_ns <
           log->rank.to_monotonic_ns(recording.start_unix_ns) + recording.end_ns + start_uncertainty_ns;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

FolderSurvey survey_folder(const std::string& folder) {
  Findings found;
  look_into(folder, 0, found);
  FolderSurvey survey{sort_into_jobs(std::move(found.logs), &SavedJob::logs), std::move(found.results)};
  std::vector<SavedJob>& jobs = survey.jobs;
  for (SavedJob& tables : sort_into_jobs(std::move(found.region_tables), &SavedJob::region_tables)) {
    const auto writer = std::find_if(jobs.rbegin(), jobs.rend(), [&](const SavedJob& job) {
      return job.region_tables.empty() && has_written(job, tables.first_rank());
    });
    if (writer != jobs.rend()) {
      std::erase_if(tables.region_tables,
                    [&](const RankFile& table) { return !has_written(*writer, table.rank); });
      writer->region_tables = std::move(tables.region_tables);
    } else {
      jobs.push_back(std::move(tables));
    }
  }
  std::stable_sort(jobs.begin(), jobs.end(), [](const SavedJob& a, const SavedJob& b) {
    return a.first_rank().unix_ns < b.first_rank().unix_ns;
  });

  std::map<std::string, int> times_of_name;
  found.errors.resize(std::min(found.errors.size(), max_unreadable_named));
  for (SavedJob& job : jobs) {
    const int times = ++times_of_name[job.first_rank().job];
    job.name = job.first_rank().job + (times > 1 ? ":" + std::to_string(times) : "");
    for (const std::string& error : found.errors) job.warnings.push_back({"unreadable_result", error});
  }
  // Beside a job, what cannot be read is most likely one of its missing ranks.
  if (jobs.empty())
    survey.results.insert(survey.results.end(), found.unreadable.begin(), found.unreadable.end());
  if (jobs.empty() && survey.results.empty() && !found.errors.empty()) throw Error(found.errors.front());
  return survey;
}

}  // namespace joules::workflow
