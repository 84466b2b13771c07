#include "record/recorder.hpp"
#include "report/export/timeline_csv.hpp"
#include "report/terminal/terminal.hpp"
#include "store/result_json.hpp"
#include "store/run_json.hpp"
#include "workflow/commands.hpp"
#include "workflow/console.hpp"
#include "workflow/rank_output.hpp"
#include "workflow/results_folder.hpp"

namespace joules::workflow {
namespace {

constexpr std::size_t top_row_count = 10;

class TimelineSink final : public record::Sink {
 public:
  explicit TimelineSink(const std::string& path) : file_(path) {}

  void begin(const profile::Recording& recording) override {
    file_.write(report::TimelineCsv::header(recording.domain_names));
  }
  void add(const profile::Recording& /*recording*/, const attribute::Window& window) override {
    file_.write(csv_.add(window));
  }
  void finish() {
    attempt([&] { file_.write(csv_.finish()); });
  }

 private:
  os::OutputFile file_;
  report::TimelineCsv csv_;
};

}  // namespace

int execute(const RunRequest& request) {
  if (request.command.empty() && request.measure.pids.empty())
    throw Error("there is no command to measure; try `joules run -- ./program`, or `joules run --pid 1234`");
  RankOutput output;
  const record::Setup setup = record::prepare(request.measure);

  std::optional<TimelineSink> timeline;
  std::optional<LogSink> log;
  record::Sinks sinks;
  if (const std::string path = output.own_file(request.timeline_path); !path.empty())
    sinks.push_back(&timeline.emplace(path));
  if (!request.parent_folder.empty()) sinks.push_back(&log.emplace(request.parent_folder, output.rank()));

  const process::SignalScope keep_results;
  cluster::Result recording{record::run_command(setup, {.arguments = request.command}, sinks)};
  profile::Run& result = recording.run;
  result.rank = output.rank();
  if (timeline) timeline->finish();
  if (log) {
    log->replay(recording);
    log->attempt(
        [&] { os::replace_file(log->folder() + "/" + store::summary_name, store::result_json(recording)); });
  }
  const bool is_saved = log && log->failure().empty();
  output.gather(is_saved ? request.parent_folder : "", is_saved ? log->folder() : "",
                !request.json_path.empty() || !request.csv_path.empty(), result);

  const std::optional<cluster::Result>& job = output.job();
  if (output.reports() && request.is_quiet) {
    print_urgent_warnings(job ? job->run.warnings : result.warnings);
  } else if (output.reports()) {
    print_err("\n" +
              report::profile_text(job ? *job : recording, top_row_count, report_columns(os::Stream::error)));
    print_warnings(job ? job->run.warnings : result.warnings);
    if (is_saved && output.rank()) print_err(output.next_step());
  }
  Exports exports;
  for (const record::Sink* sink : sinks) {
    if (!sink->failure().empty()) exports.fail(sink->failure());
  }
  exports.write(output.own_file(request.json_path), [&] { return store::result_json(recording); });
  exports.write(output.own_file(request.csv_path), [&] { return store::run_csv(result); });
  exports.write(output.job_file(request.json_path), [&] { return store::result_json(*job); });
  exports.write(output.job_file(request.csv_path), [&] { return store::run_csv(job->run); });
  return exports.exit_status(result.exit_status.value_or(0));
}

}  // namespace joules::workflow
