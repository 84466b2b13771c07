#include <algorithm>

#include "import/saved_runs.hpp"
#include "meter/machine.hpp"
#include "record/recorder.hpp"
#include "report/export/exports.hpp"
#include "store/comparison_json.hpp"
#include "store/input_limits.hpp"
#include "workflow/commands.hpp"
#include "workflow/console.hpp"
#include "workflow/inner_reader.hpp"

namespace joules::workflow {
namespace {

std::string progress_text(const TrialProgress& progress) {
  constexpr std::size_t bar_width = 20;
  const std::size_t filled = bar_width * progress.done_runs / progress.all_runs;
  std::string line = "[" + std::string(filled, '#') + std::string(bar_width - filled, '-') + "] " +
                     std::to_string(progress.done_runs) + "/" + std::to_string(progress.all_runs);
  if (!std::isnan(progress.seconds_left)) {
    const auto seconds = static_cast<std::int64_t>(std::ceil(progress.seconds_left));
    line += ", " + (seconds >= 60 ? std::to_string(seconds / 60) + " min " : "") +
            std::to_string(seconds % 60) + " s left";
  }
  return line + "  " + progress.activity;
}

TrialResult run_live(const CompareRequest& request) {
  const std::vector<compare::Contender> contenders = compare::expand_contenders(request.templates);
  const Protocol& protocol = request.protocol;
  if (contenders.size() * protocol.max_runs > store::max_saved_runs) {
    throw Error("that may be more than the limit of " + std::to_string(store::max_saved_runs) +
                " runs in all, past which the result would not open again; lower --runs or --max-runs");
  }
  if (request.inner && request.analysis.metric == compare::Metric::program)
    throw Error("--inner has no program's share, as a meter covers the whole machine; use --metric total");
  if (request.inner && !request.measure.pids.empty())
    throw Error(
        "--inner compares the commands' own meters, and --pid other processes; leave out one of them");
  record::Setup setup = record::prepare(request.measure);
  setup.options.names_processes = false;
  const auto measure = [&](process::Launch launch, record::Sink& progress) {
    std::optional<InnerReports> inner;
    if (request.inner) inner.emplace(launch);
    profile::Run run = record::run_command(setup, std::move(launch), {&progress}).run;
    if (inner) inner->read_into(run);
    return run;
  };
  ProgressLine line;
  return run_trial(contenders, protocol, measure, [&](const TrialProgress& progress) {
    if (!protocol.show_output) line.show(progress_text(progress));
  });
}

TrialResult read_files(const CompareRequest& request) {
  std::vector<std::string> operands = request.templates.commands;
  if (!request.templates.reference.empty()) operands.insert(operands.begin(), request.templates.reference);
  compare::Trial trial = import::read_saved_runs(operands);
  const std::vector<std::string>& names = request.templates.names;
  if (names.size() > trial.series.size())
    throw Error("there are more names than sides; give -n once for each");
  std::vector<std::string> taken;
  for (compare::Series& series : trial.series) {
    series.name =
        compare::distinct_name(taken.size() < names.size() ? names[taken.size()] : series.name, taken);
    for (profile::Run& run : series.runs) {
      if (!std::isnan(request.measure.work)) run.work = request.measure.work;
    }
  }
  return {std::move(trial)};
}

}  // namespace

int execute(const CompareRequest& request) {
  TrialResult result = request.from_files ? read_files(request) : run_live(request);
  const std::optional<TrialStop>& stop = result.stop;
  const auto& all = result.trial.series;
  if (stop && std::all_of(all.begin(), all.end(), [](const auto& series) { return series.runs.empty(); })) {
    print_warnings(result.trial.warnings);
    throw process::LaunchError(stop->message + stop->error_output, stop->exit_status);
  }
  if (stop)
    result.trial.warnings.push_back(
        {"stopped_early", "only the finished runs are compared: " + stop->message});

  const process::SignalScope keep_results;
  compare::Comparison comparison = compare::analyse(std::move(result.trial), request.analysis);
  const bool exports_to_stdout = request.json_path == "/dev/stdout" || request.csv_path == "/dev/stdout" ||
                                 request.markdown_path == "/dev/stdout";
  print_result(exports_to_stdout ? "/dev/stdout" : "", report::comparison_text(comparison, request.units));
  print_warnings(comparison.warnings);
  Exports exports;
  try {
    if (request.gate_limit && !stop) comparison.gate = compare::judge_gate(comparison, *request.gate_limit);
  } catch (const Error& error) {
    exports.fail(error.what());
  }
  exports.write(request.json_path, [&] {
    return store::comparison_json(comparison, meter::read_context(source::Settings::from_environment(), {}));
  });
  exports.write(request.csv_path, [&] { return report::comparison_csv(comparison); });
  exports.write(request.markdown_path,
                [&] { return report::comparison_markdown(comparison, request.units); });
  for (const std::string& line : report::gate_lines(comparison)) say(line);
  if (stop) say(stop->message + stop->error_output);
  const bool gate_failed = comparison.gate && comparison.gate->outcome == compare::GateOutcome::failed;
  return exports.exit_status(stop ? stop->exit_status : static_cast<int>(gate_failed));
}

}  // namespace joules::workflow
