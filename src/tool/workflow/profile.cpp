#include "record/profiler.hpp"
#include "report/terminal/terminal.hpp"
#include "store/result_json.hpp"
#include "workflow/browser.hpp"
#include "workflow/commands.hpp"
#include "workflow/console.hpp"
#include "workflow/rank_output.hpp"
#include "workflow/results_folder.hpp"

namespace joules::workflow {
namespace {

using import::Verbosity;

constexpr std::size_t top_function_count = 10;
constexpr const char* default_config_path = "config.properties";

import::JoularJxConfig read_configuration(const std::string& named_path,
                                          const store::FolderContents& defaults, bool is_silent) {
  if (named_path.empty() && !os::File::open(default_config_path)) return {.contents = defaults};
  const std::string path = named_path.empty() ? default_config_path : named_path;
  import::JoularJxConfig config = import::read_joularjx_config(path, defaults);
  if (named_path.empty() && !config.has_known_key) return {.contents = defaults};  // some other program's
  if (!is_silent) say("using the settings in " + path);
  return config;
}

// Fills in what no flag set: from --config, or from config.properties here if that holds a known key.
// Ranks other than 0 print only errors.
void apply_configuration(ProfileRequest& request, const std::optional<domain::Rank>& rank) {
  const bool is_silent = rank && rank->number != 0;
  // Thousands of ranks that each rewrite files every second would bring a shared file system down.
  const store::FolderContents defaults = rank ? store::FolderContents{.runtime_methods = {false},
                                                                      .runtime_call_trees = {false},
                                                                      .evolution = false}
                                              : store::FolderContents{};
  const import::JoularJxConfig config = read_configuration(request.config_path, defaults, is_silent);
  if (is_silent) request.verbosity = import::Verbosity::errors;
  if (request.options.filters.empty()) request.options.filters = config.filters;
  request.options.frequency_hz = request.frequency_hz ? request.frequency_hz : config.frequency_hz;
  request.contents = request.contents.value_or(config.contents);
  request.verbosity = request.verbosity.value_or(config.verbosity);
  request.measure.power_file = config.power_file;
  if (request.verbosity != import::Verbosity::errors) print_warnings(config.warnings);
}

class ProgressSink final : public record::Sink {
  void checkpoint(const profile::Recording& recording, const record::Recent& recent) override {
    if (terminal_columns() > 0) line.show(report::progress_text(recording, recent.costs, recent.seconds));
  }

 public:
  ProgressLine line;
};

}  // namespace

int execute(ProfileRequest request) {
  if (request.options.command.empty() && request.measure.pids.empty())
    throw Error("give a command or a process: `joules profile -- ./program`, or `joules profile --pid 1234`");
  RankOutput output;
  if (request.opens_page && output.rank())
    throw Error(
        "a single rank has no HTML report; leave out --open, and use `joules report --open` after the job");
  apply_configuration(request, output.rank());
  const Verbosity verbosity = *request.verbosity;
  const record::Setup setup = record::prepare(request.measure);
  LogSink log(request.parent_folder, output.rank());
  LiveFiles live_files(log.folder(), *request.contents, verbosity != Verbosity::errors);
  ProgressSink progress;
  record::Sinks sinks = {&log, &live_files};
  if (verbosity == Verbosity::everything) sinks.push_back(&progress);
  record::Profiler profiler(setup, request.options, sinks);
  if (!profiler.fallback_reason().empty() && verbosity != Verbosity::errors)
    say(profiler.fallback_reason() +
        ", so the fallback sampler is used, which samples with signals instead of perf");

  cluster::Result result;
  try {
    result = {profiler.run()};
  } catch (const process::LaunchError&) {
    log.discard();
    throw;
  }
  progress.line.clear();
  result.run.rank = output.rank();
  if (!live_files.latest_error().empty())
    result.run.warnings.push_back(
        {"live_files_stopped", "the live CSV files stopped updating, which does not affect the profile: " +
                                   live_files.latest_error()});
  const std::string failure = complete_folder(log, result, *request.contents, live_files.has_folded());

  if (failure.empty() && (verbosity != Verbosity::errors || !request.json_path.empty()))
    output.gather(request.parent_folder, log.folder(), !request.json_path.empty(), result.run);
  const cluster::Result& shown = output.job() ? *output.job() : result;
  if (verbosity == Verbosity::everything) {
    print_err("\n" + report::profile_text(shown, top_function_count, report_columns(os::Stream::error)));
    print_warnings(shown.run.warnings);
  }
  if (verbosity == Verbosity::warnings) print_urgent_warnings(shown.run.warnings);
  Exports exports;
  exports.write(output.own_file(request.json_path), [&] { return store::result_json(result); });
  exports.write(output.job_file(request.json_path), [&] { return store::result_json(shown); });
  if (!failure.empty()) {
    exports.fail("the profile is not complete: " + failure);
  } else if (verbosity == Verbosity::everything) {
    print_err(output.next_step());
  }
  if (request.opens_page && failure.empty()) {
    if (const std::string error =
            failure_of([&] { open_in_browser(log.folder() + "/" + store::page_name, request.measure.user); });
        !error.empty())
      say(error);
  }
  if (!request.options.command.empty() && !result.run.exit_status && verbosity == Verbosity::everything)
    say("the program runs on, unprofiled; Ctrl-C ends it");
  return exports.exit_status(profiler.wait_for_exit_status());
}

}  // namespace joules::workflow
