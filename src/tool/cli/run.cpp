#include "store/run_json.hpp"

#include <memory>

#include "cli/flags.hpp"
#include "os/output.hpp"
#include "record/run_command.hpp"
#include "report/export/timeline_csv.hpp"
#include "report/terminal/terminal.hpp"
#include "workflow/console.hpp"
#include "workflow/rank_output.hpp"
#include "workflow/results_folder.hpp"

namespace joules::cli {
namespace {

constexpr std::size_t job_row_count = 10;

struct RunFlags {
  std::vector<std::string> command;
  experiment::MeasureOptions measure;
  std::string json_path;
  std::string csv_path;
  std::string timeline_path;
  std::string parent_folder;
};

class TimelineFile final : public experiment::RunObserver {
 public:
  explicit TimelineFile(const std::string& path) : file_(path) {}
  void begin(int /*pid*/, const std::vector<std::string>& domain_names) override {
    file_.write(format::TimelineCsv::header(domain_names));
  }
  void add(const profile::Slice& slice) override { file_.write(csv_.add(slice)); }
  void end(const profile::Run& /*run*/) override { file_.write(csv_.finish()); }

 private:
  os::OutputFile file_;
  format::TimelineCsv csv_;
};

int run(const RunFlags& flags) {
  if (flags.command.empty()) throw Error("there is no command to measure; try `joules run -- ./program`");
  RankOutput output;
  const experiment::Setup setup = experiment::prepare(flags.measure);

  experiment::RunObservers observers;
  if (const std::string path = output.own_file(flags.timeline_path); !path.empty())
    observers.attach(std::make_unique<TimelineFile>(path));
  const format::RunFolder* folder = nullptr;
  if (!flags.parent_folder.empty()) {
    auto owned = std::make_unique<format::RunFolder>(flags.parent_folder, flags.command, output.rank());
    folder = owned.get();
    observers.attach(std::move(owned));
  }
  const experiment::SignalScope keep_results;
  profile::Run result = experiment::run_command(setup, {.arguments = flags.command}, &observers);
  result.rank = output.rank();
  // An observer that failed is gone.
  const bool is_saved = folder != nullptr && observers.failures().empty();
  output.gather(is_saved ? flags.parent_folder : "", is_saved ? folder->path() : "",
                !flags.json_path.empty() || !flags.csv_path.empty(), result);

  const std::optional<profile::Profile>& job = output.job();
  if (output.reports()) {
    print_err("\n" +
              (job ? format::profile_text(*job, job_row_count, report_columns()) : format::run_text(result)));
    print_warnings(job ? job->run.warnings : result.warnings);
    if (is_saved && output.rank()) print_err(output.next_step());
  }
  Exports exports;
  for (const std::string& failure : observers.failures()) exports.fail(failure);
  exports.write(output.own_file(flags.json_path), [&] { return format::run_json(result); });
  exports.write(output.own_file(flags.csv_path), [&] { return format::run_csv(result); });
  exports.write(output.job_file(flags.json_path), [&] { return format::profile_json(*job); });
  exports.write(output.job_file(flags.csv_path), [&] { return format::run_csv(job->run); });
  return exports.exit_status(result.exit_status.value_or(0));
}

}  // namespace

Command run_command() {
  const auto flags = std::make_shared<RunFlags>();
  Command command{.name = "run",
                  .summary = "Measure the energy of one command, like `time`",
                  .examples = "Example:\n  joules run --baseline -- make -j8",
                  .operands = {"COMMAND", "The program and its arguments", &flags->command, true},
                  .run = [flags] { return run(*flags); }};
  command.flags.push_back(text_flag("-o,--output", "DIR",
                                    "Keep the timed readings in a folder in here, for `joules report`",
                                    flags->parent_folder));
  add_measure_flags(command.flags, flags->measure);
  command.flags.push_back(export_json_flag(flags->json_path));
  command.flags.push_back(output_flag("--export-csv", "Write the result as a CSV row", flags->csv_path));
  command.flags.push_back(
      output_flag("--timeline", "Write each domain's power over time as CSV", flags->timeline_path));
  return command;
}

}  // namespace joules::cli
