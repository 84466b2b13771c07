#include <memory>

#include "cli/flags.hpp"
#include "record/diagnosis.hpp"
#include "report/terminal/diagnosis.hpp"
#include "workflow/console.hpp"

namespace joules::cli {

Command doctor_command() {
  const auto json_path = std::make_shared<std::string>();
  return {.name = "doctor",
          .summary = "Show what can be measured here, what cannot and why, and the fix",
          .flags = {export_json_flag(*json_path)},
          .run = [json_path] {
            const profile::Diagnosis diagnosis = experiment::diagnose();
            (*json_path == "/dev/stdout" ? print_err : print_out)(format::diagnosis_text(diagnosis));
            Exports exports;
            exports.write(*json_path, [&] { return format::diagnosis_json(diagnosis); });
            return exports.exit_status(0);
          }};
}

}  // namespace joules::cli
