// The two commands that look at the machine, and at no program.
#include "record/machine.hpp"
#include "meter/judge.hpp"
#include "os/output.hpp"
#include "os/system.hpp"
#include "report/terminal/terminal.hpp"
#include "store/result_json.hpp"
#include "text/units.hpp"
#include "workflow/commands.hpp"
#include "workflow/console.hpp"

namespace joules::workflow {
namespace {

// Under sudo it is meant for the users who cannot read the counters.
std::string default_path() {
  const source::Settings settings = source::Settings::from_environment();
  const bool is_for_everyone = os::environment("SUDO_UID") || settings.user_calibration_file.empty();
  return is_for_everyone ? source::system_calibration_file(settings) : settings.user_calibration_file;
}

}  // namespace

int execute(const DoctorRequest& request) {
  const source::Diagnosis diagnosis = record::diagnose();
  print_result(request.json_path, report::diagnosis_text(diagnosis));
  Exports exports;
  exports.write(request.json_path, [&] { return store::diagnosis_json(diagnosis); });
  return exports.exit_status(0);
}

int execute(const CalibrateRequest& request) {
  meter::require_measured(*meter::Machine::current());
  const std::string path = request.path.empty() ? default_path() : request.path;
  const os::Owner owner = request.path.empty() ? os::Owner::system : os::Owner::caller;
  if (request.path.empty()) os::make_directories(path.substr(0, path.rfind('/')), owner);
  os::check_replaceable(path);

  ProgressLine progress;
  const source::CalibrationResult result = record::calibrate(request.seconds_per_load, [&](double load) {
    progress.show("Measuring at " + text::percent(load) + " load; leave the machine alone");
  });
  progress.clear();

  print_err(report::calibration_text(result.calibration));
  print_warnings(result.warnings);
  os::replace_file(path, source::format_calibration(result.calibration), owner);
  say("saved in " + path +
      (request.path.empty() ? ", where the estimate finds it"
                            : "; name it in JOULES_CALIBRATION for the estimate to use it"));
  Exports exports;
  exports.write(request.json_path, [&] { return store::calibration_json(result, path); });
  return exports.exit_status(0);
}

}  // namespace joules::workflow
