#include "report/terminal/terminal.hpp"

#include <memory>

#include "cli/profile_flags.hpp"
#include "workflow/console.hpp"
#include "workflow/rank_output.hpp"

namespace joules::cli {
namespace {

using format::Verbosity;

constexpr std::size_t top_function_count = 10;

// Passes everything on to the folder, and shows each second on the terminal.
class LiveLine final : public experiment::ProfileObserver {
 public:
  LiveLine(format::ResultsFolder& folder, bool is_shown) : folder_(folder), is_shown_(is_shown) {}
  void begin(const profile::Profile& profile) override { folder_.begin(profile); }
  void add(const profile::Profile& profile, const profile::Slice& slice) override {
    folder_.add(profile, slice);
  }
  void checkpoint(const profile::Profile& profile, std::span<const profile::SiteCost> recent,
                  double seconds) override {
    folder_.checkpoint(profile, recent, seconds);
    if (is_shown_ && terminal_columns() > 0) line_.show(format::progress_text(profile, recent, seconds));
  }

 private:
  format::ResultsFolder& folder_;
  bool is_shown_;
  ProgressLine line_;
};

profile::Profile record(experiment::Profiler& profiler, format::ResultsFolder& folder, Verbosity verbosity) {
  try {
    LiveLine live(folder, verbosity == Verbosity::everything);
    return profiler.record(live);
  } catch (const experiment::LaunchError&) {
    folder.discard();
    throw;
  }
}

int profile(ProfileFlags& flags) {
  if (flags.options.command.empty() == (flags.options.pid == 0))
    throw Error(
        "give either a command or a process: `joules profile -- ./program`, or `joules profile --pid 1234`");
  RankOutput output;
  apply_configuration(flags, output.rank());
  const Verbosity verbosity = *flags.verbosity;
  const experiment::Setup setup = experiment::prepare(flags.measure);
  experiment::Profiler profiler(setup, flags.options);
  if (!profiler.fallback_reason().empty() && verbosity != Verbosity::errors)
    say(profiler.fallback_reason() + ", so the fallback sampler is used, by signals");

  format::ResultsFolder folder(flags.parent_folder, *flags.contents, output.rank());
  profile::Profile result = record(profiler, folder, verbosity);
  std::string failure = profiler.failure();
  try {
    if (failure.empty()) folder.finish(result);
  } catch (const Error& error) {
    failure = error.what();
  }

  if (failure.empty() && (verbosity != Verbosity::errors || !flags.json_path.empty()))
    output.gather(flags.parent_folder, folder.path(), !flags.json_path.empty(), result.run);
  const profile::Profile& shown = output.job() ? *output.job() : result;
  if (verbosity == Verbosity::everything)
    print_err("\n" + format::profile_text(shown, top_function_count, report_columns()));
  if (verbosity != Verbosity::errors) print_warnings(shown.run.warnings);
  Exports exports;
  exports.write(output.own_file(flags.json_path), [&] { return format::profile_json(result); });
  exports.write(output.job_file(flags.json_path), [&] { return format::profile_json(shown); });
  if (!failure.empty()) {
    exports.fail("the profile is not complete: " + failure);
  } else if (verbosity == Verbosity::everything) {
    print_err(output.next_step());
  }
  if (!flags.options.command.empty() && !result.run.exit_status && verbosity == Verbosity::everything)
    say("the program runs on, unprofiled; Ctrl-C ends it");
  return exports.exit_status(profiler.wait_for_exit_status());
}

}  // namespace

Command profile_command() {
  const auto flags = std::make_shared<ProfileFlags>();
  return {.name = "profile",
          .summary = "Find the energy of each function and call tree",
          .examples =
              "Examples:\n  joules profile -- ./solver input.dat\n  joules profile --pid 1234 --duration 30s "
              "--filter myserver::",
          .flags = profile_flags(*flags),
          .operands = {"COMMAND", "The program and its arguments", &flags->options.command, true},
          .run = [flags] { return profile(*flags); }};
}

}  // namespace joules::cli
