#include "record/calibrate.hpp"

#include <memory>

#include "cli/flags.hpp"
#include "meter/judge.hpp"
#include "os/output.hpp"
#include "os/system.hpp"
#include "report/terminal/calibration.hpp"
#include "text/units.hpp"
#include "workflow/console.hpp"

namespace joules::cli {
namespace {

struct CalibrateFlags {
  std::string path;
  std::string json_path;
  double seconds_per_load = 3;
};

// Under sudo it is meant for the users who cannot read the counters.
std::string default_path() {
  const source::Settings settings = source::Settings::from_environment();
  const bool is_for_everyone = os::environment("SUDO_UID") || settings.user_calibration_file.empty();
  return is_for_everyone ? source::system_calibration_file(settings) : settings.user_calibration_file;
}

int calibrate(const CalibrateFlags& flags) {
  meter::require_measured(*meter::Machine::current());
  const std::string path = flags.path.empty() ? default_path() : flags.path;
  const os::Owner owner = flags.path.empty() ? os::Owner::system : os::Owner::caller;
  if (flags.path.empty()) os::make_directories(path.substr(0, path.rfind('/')), owner);
  os::check_replaceable(path);

  ProgressLine progress;
  const experiment::CalibrationResult result =
      experiment::calibrate(flags.seconds_per_load, [&](double load) {
        progress.show("Measuring at " + text::percent(load) + " load; leave the machine alone");
      });
  progress.clear();

  print_err(format::calibration_text(result.calibration));
  print_warnings(result.warnings);
  os::replace_file(path, source::format_calibration(result.calibration), owner);
  say("saved in " + path +
      (flags.path.empty() ? ", where the estimate finds it"
                          : "; name it in JOULES_CALIBRATION for the estimate to use it"));
  Exports exports;
  exports.write(flags.json_path, [&] { return format::calibration_json(result, path); });
  return exports.exit_status(0);
}

}  // namespace

Command calibrate_command() {
  const auto flags = std::make_shared<CalibrateFlags>();
  return {
      .name = "calibrate",
      .summary = "Record this machine's idle power and load curve, for where its counters cannot be read",
      .examples = "Example:\n  sudo joules calibrate",
      .flags = {output_flag("-o,--output", "Write the calibration here, not where the estimate looks for it",
                            flags->path),
                {"--duration", "TIME", "Measure each load for this long (3s)",
                 [flags](const std::string& value) { flags->seconds_per_load = parse_seconds(value); }},
                export_json_flag(flags->json_path)},
      .run = [flags] { return calibrate(*flags); }};
}

}  // namespace joules::cli
