#include "record/run_command.hpp"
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

constexpr std::size_t job_row_count = 10;

class TimelineFile final : public record::RunObserver {
 public:
  explicit TimelineFile(const std::string& path) : file_(path) {}
  void begin(int /*pid*/, const std::vector<std::string>& domain_names) override {
    file_.write(report::TimelineCsv::header(domain_names));
  }
  void add(const profile::Slice& slice) override { file_.write(csv_.add(slice)); }
  void end(const profile::Run& /*run*/) override { file_.write(csv_.finish()); }

 private:
  os::OutputFile file_;
  report::TimelineCsv csv_;
};

}  // namespace

int execute(const RunRequest& request) {
  if (request.command.empty()) throw Error("there is no command to measure; try `joules run -- ./program`");
  RankOutput output;
  const record::Setup setup = record::prepare(request.measure);

  record::RunObservers observers;
  if (const std::string path = output.own_file(request.timeline_path); !path.empty())
    observers.attach(std::make_unique<TimelineFile>(path));
  const RunFolder* folder = nullptr;
  if (!request.parent_folder.empty()) {
    auto owned = std::make_unique<RunFolder>(request.parent_folder, request.command, output.rank());
    folder = owned.get();
    observers.attach(std::move(owned));
  }
  const process::SignalScope keep_results;
  profile::Run result = record::run_command(setup, {.arguments = request.command}, &observers);
  result.rank = output.rank();
  // An observer that failed is gone.
  const bool is_saved = folder != nullptr && observers.failures().empty();
  output.gather(is_saved ? request.parent_folder : "", is_saved ? folder->path() : "",
                !request.json_path.empty() || !request.csv_path.empty(), result);

  const std::optional<profile::Profile>& job = output.job();
  if (output.reports()) {
    print_err("\n" +
              (job ? report::profile_text(*job, job_row_count, report_columns()) : report::run_text(result)));
    print_warnings(job ? job->run.warnings : result.warnings);
    if (is_saved && output.rank()) print_err(output.next_step());
  }
  Exports exports;
  for (const std::string& failure : observers.failures()) exports.fail(failure);
  exports.write(output.own_file(request.json_path), [&] { return store::run_json(result); });
  exports.write(output.own_file(request.csv_path), [&] { return store::run_csv(result); });
  exports.write(output.job_file(request.json_path), [&] { return store::profile_json(*job); });
  exports.write(output.job_file(request.csv_path), [&] { return store::run_csv(job->run); });
  return exports.exit_status(result.exit_status.value_or(0));
}

}  // namespace joules::workflow
