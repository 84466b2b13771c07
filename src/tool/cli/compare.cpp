#include <algorithm>
#include <memory>

#include "cli/compare_flags.hpp"
#include "import/saved_runs.hpp"
#include "record/run_command.hpp"
#include "store/input_limits.hpp"
#include "workflow/console.hpp"
#include "workflow/inner_reader.hpp"

namespace joules::cli {
namespace {

std::string progress_text(const experiment::TrialProgress& progress) {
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

experiment::TrialResult run_live(const CompareFlags& flags) {
  const std::vector<experiment::Contender> contenders = contenders_of(flags);
  const experiment::Protocol protocol = protocol_of(flags);
  if (contenders.size() * protocol.max_runs > format::max_saved_runs) {
    throw Error("that may be more than the limit of " + std::to_string(format::max_saved_runs) +
                " runs in all, past which the result would not open again; lower --runs or --max-runs");
  }
  if (flags.inner && flags.analysis.metric == profile::Metric::program)
    throw Error("--inner has no program's share, as a meter covers the whole machine; use --metric total");
  const experiment::Setup setup = experiment::prepare(flags.measure);
  const auto measure = [&](experiment::Launch launch, experiment::RunObserver* observer) {
    std::optional<format::InnerReports> inner;
    if (flags.inner) inner.emplace(launch);
    profile::Run run = experiment::run_command(setup, std::move(launch), observer);
    if (inner) inner->read_into(run);
    return run;
  };
  ProgressLine line;
  return experiment::run_trial(contenders, protocol, measure, [&](const experiment::TrialProgress& progress) {
    if (!protocol.show_output) line.show(progress_text(progress));
  });
}

experiment::TrialResult read_files(const CompareFlags& flags) {
  if (!flags.live_flag.empty())
    throw Error(flags.live_flag + " is for running commands; leave it out with --from");
  std::vector<std::string> operands = flags.templates.commands;
  if (!flags.templates.reference.empty()) operands.insert(operands.begin(), flags.templates.reference);
  profile::Trial trial = format::read_saved_runs(operands);
  const std::vector<std::string>& names = flags.templates.names;
  if (names.size() > trial.series.size())
    throw Error("there are more names than sides; give -n once for each");
  std::vector<std::string> taken;
  for (profile::Series& series : trial.series) {
    series.name =
        experiment::distinct_name(taken.size() < names.size() ? names[taken.size()] : series.name, taken);
    for (profile::Run& run : series.runs) {
      if (!std::isnan(flags.measure.work)) run.work = flags.measure.work;
    }
  }
  return {std::move(trial)};
}

int compare(const CompareFlags& flags) {
  experiment::TrialResult result = flags.from_files ? read_files(flags) : run_live(flags);
  const std::optional<experiment::TrialStop>& stop = result.stop;
  const auto& all = result.trial.series;
  if (stop && std::all_of(all.begin(), all.end(), [](const auto& series) { return series.runs.empty(); })) {
    print_warnings(result.trial.warnings);
    throw experiment::LaunchError(stop->message, stop->exit_status);
  }
  if (stop) {
    result.trial.warnings.push_back("only the finished runs are compared: " +
                                    stop->message.substr(0, stop->message.find(". Its stderr:")));
  }

  const experiment::SignalScope keep_results;
  profile::Comparison comparison = experiment::analyse(std::move(result.trial), flags.analysis);
  const bool exports_to_stdout = flags.json_path == "/dev/stdout" || flags.csv_path == "/dev/stdout" ||
                                 flags.markdown_path == "/dev/stdout";
  (exports_to_stdout ? print_err : print_out)(format::comparison_text(comparison, flags.units));
  print_warnings(comparison.warnings);
  Exports exports;
  try {
    if (flags.gate_limit && !stop) comparison.gate = experiment::judge_gate(comparison, *flags.gate_limit);
  } catch (const Error& error) {
    exports.fail(error.what());
  }
  exports.write(flags.json_path, [&] {
    return format::comparison_json(comparison, meter::read_context(source::Settings::from_environment(), {}));
  });
  exports.write(flags.csv_path, [&] { return format::comparison_csv(comparison); });
  exports.write(flags.markdown_path, [&] { return format::comparison_markdown(comparison, flags.units); });
  for (const std::string& line : format::gate_lines(comparison)) say(line);
  if (stop) say(stop->message);
  const bool gate_failed = comparison.gate && comparison.gate->outcome == profile::GateOutcome::failed;
  return exports.exit_status(stop ? stop->exit_status : static_cast<int>(gate_failed));
}

}  // namespace

Command compare_command() {
  const auto flags = std::make_shared<CompareFlags>();
  return {.name = "compare",
          .summary = "Tell whether one command uses less energy than another",
          .examples =
              "Examples:\n"
              "  joules compare -w 1 './old input' './new input'\n"
              "  joules compare -P threads 1 4 './program -j {threads}'\n"
              "  joules compare --fail-above 5% base/program head/program\n"
              "  joules compare --from old.csv new.csv",
          .flags = compare_flags(*flags),
          .operands = {"COMMAND", "Each command in quotes, or with --from its saved runs",
                       &flags->templates.commands},
          .run = [flags] { return compare(*flags); }};
}

}  // namespace joules::cli
