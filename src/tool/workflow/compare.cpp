#include <algorithm>
#include <set>

#include "compare/gate.hpp"
#include "meter/machine.hpp"
#include "os/path.hpp"
#include "process/quiet_streams.hpp"
#include "record/recorder.hpp"
#include "report/export/exports.hpp"
#include "store/comparison_json.hpp"
#include "store/input_limits.hpp"
#include "text/strings.hpp"
#include "workflow/commands.hpp"
#include "workflow/console.hpp"
#include "workflow/inner_reader.hpp"
#include "workflow/outage.hpp"
#include "workflow/runs_export.hpp"
#include "workflow/saved_trial.hpp"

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

bool asks_for(const compare::AnalysisOptions& options, compare::Metric metric) {
  return options.metric == metric || (options.more_metrics.size() < compare::all_metrics.size() &&
                                      contains(options.more_metrics, metric));
}

void check_live_request(const CompareRequest& request, const std::vector<compare::Contender>& contenders) {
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
  if (asks_for(request.analysis, compare::Metric::net) && (!request.measure.baseline || request.inner))
    throw Error("--metric net subtracts idle power from whole runs; add --baseline, and leave out --inner");
  for (const compare::Contender& contender : contenders) {
    if (process::StreamPlan{.output = contender.output}.writes_a_file())
      os::check_replaceable(contender.output);
  }
}

TrialResult run_live(const CompareRequest& request, Exports& exports) {
  const std::vector<compare::Contender> contenders =
      compare::expand_contenders(request.templates, request.analysis.within);
  check_live_request(request, contenders);
  record::Setup setup = record::prepare(request.measure);
  const auto is_external = [](const auto& channel) { return channel.name == domain::external.stem; };
  if (asks_for(request.analysis, compare::Metric::external) && !request.inner &&
      !setup.machine->find_readable(is_external))
    throw Error("--metric external needs a meter's log; name it in JOULES_POWER_FILE");
  setup.options.names_processes = false;
  const auto measure = [&](process::Launch launch, record::Sink& progress) {
    std::optional<InnerReports> inner;
    if (request.inner) inner.emplace(launch);
    profile::Run run = record::run_command(setup, std::move(launch), {&progress}).run;
    if (inner) inner->read_into(run);
    return run;
  };
  ProgressLine line;
  const bool shows_output = std::any_of(contenders.begin(), contenders.end(), [](const auto& contender) {
    return contender.output == process::inherited_output;
  });
  const auto show = [&](const TrialProgress& progress) {
    if (!shows_output) line.show(progress_text(progress));
  };
  RunsExport runs(request.runs_path, contenders, exports);
  return run_trial(contenders, request.protocol, request.analysis,
                   {measure, show, std::bind_front(&RunsExport::add, &runs)});
}

// The machine that compares saved runs says nothing of the one that made them.
domain::Context context_of_this_machine() {
  domain::Context context = meter::read_context(source::Settings::from_environment(), {});
  context.platform = {};
  return context;
}

std::vector<std::string> export_paths(const CompareRequest& request) {
  return {request.json_path,  request.csv_path, request.markdown_path,
          request.latex_path, request.svg_path, request.runs_path};
}

// Devices, such as /dev/stdout, may be shared. So may the JSON and a saved file, as it holds all runs again.
void check_files_differ(const CompareRequest& request) {
  std::map<std::filesystem::path, bool> is_written;
  const auto claim = [&](const std::string& path, bool writes) {
    if (path.empty() || path == standard_output_path || path == "/dev/stderr" || path == "/dev/null") return;
    std::error_code error;
    const auto whole =
        std::filesystem::weakly_canonical(std::filesystem::absolute(os::to_path(path), error), error);
    const auto [earlier, is_new] = is_written.try_emplace(whole, writes);
    if (!error && !is_new && (writes || earlier->second))
      throw Error(
          text::quoted(path) +
          " is named for two purposes, and one would overwrite the other; give each a file of its own");
  };
  for (const std::string& path : export_paths(request)) claim(path, true);
  for (const std::string& output :
       std::set(request.templates.outputs.begin(), request.templates.outputs.end()))
    claim(process::StreamPlan{.output = output}.writes_a_file() ? output : "", true);
  claim(request.protocol.input_path, false);
  if (!request.from_files) return;
  std::vector<std::string> operands = request.templates.commands;
  operands.push_back(request.templates.reference);
  for (const std::string& operand : operands)
    claim(operand == request.json_path && operand.ends_with(".json") ? "" : operand, false);
}

void write_exports(const CompareRequest& request, const compare::Comparison& comparison, Exports& exports) {
  exports.write(request.json_path,
                [&] { return store::comparison_json(comparison, context_of_this_machine()); });
  exports.write(request.csv_path, [&] { return report::comparison_csv(comparison); });
  exports.write(request.markdown_path,
                [&] { return report::comparison_markdown(comparison, request.units); });
  exports.write(request.latex_path, [&] { return report::comparison_latex(comparison, request.units); });
  exports.write(request.svg_path, [&] { return report::comparison_svg(comparison, request.units); });
}

}  // namespace

int execute(const CompareRequest& request) {
  check_files_differ(request);
  Exports exports;
  TrialResult result =
      request.from_files ? TrialResult{read_saved_trial(request, exports)} : run_live(request, exports);
  const std::optional<TrialStop>& stop = result.stop;
  const auto& all = result.trial.series;
  if (stop && std::all_of(all.begin(), all.end(), [](const auto& series) { return series.runs.empty(); })) {
    print_warnings(result.trial.warnings);
    throw process::LaunchError(stop->message + stop->error_output, stop->exit_status);
  }
  if (stop)
    result.trial.warnings.push_back(
        {"stopped_early", "only the finished runs are compared: " + stop->message});
  if (std::string& line = result.trial.invocation.command_line; line.empty())
    line = text::shell_command(request.command_line);

  const process::SignalScope keep_results;
  compare::Comparison comparison = compare::analyse(std::move(result.trial), request.analysis);
  const std::string gate_failure = failure_of([&] {
    if (request.gate_limit && !stop) comparison.gate = compare::judge_gate(comparison, *request.gate_limit);
  });
  const std::vector<std::string> paths = export_paths(request);
  const bool exports_to_stdout = std::count(paths.begin(), paths.end(), standard_output_path) > 0;
  print_result(exports_to_stdout ? standard_output_path : "",
               report::comparison_text(comparison, request.units));
  print_first_warnings(comparison.warnings);
  if (!gate_failure.empty()) exports.fail(gate_failure);
  write_exports(request, comparison, exports);
  for (const std::string& line : report::gate_lines(comparison)) say(line);
  if (stop) say(stop->message + stop->error_output);
  const bool gate_failed = comparison.gate && comparison.gate->outcome == compare::GateOutcome::failed;
  return exports.exit_status(stop ? stop->exit_status : static_cast<int>(gate_failed));
}

}  // namespace joules::workflow
