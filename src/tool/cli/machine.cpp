// The commands that are about this machine, not about a program.
#include "cli/flags.hpp"

namespace joules::cli {

Command doctor_command() {
  const auto flags = std::make_shared<workflow::DoctorRequest>();
  return {.name = "doctor",
          .summary = "Show what can be measured here, what cannot and why, and the fix",
          .flags = {export_json_flag(flags->json_path)},
          .run = [flags] { return workflow::execute(*flags); }};
}

Command calibrate_command() {
  const auto flags = std::make_shared<workflow::CalibrateRequest>();
  return {
      .name = "calibrate",
      .summary =
          "Record this machine's power at several loads, for better estimates where its counters cannot be "
          "read",
      .examples = "Example:\n  sudo joules calibrate",
      .flags =
          {output_flag(
               "-o,--output",
               "Write the calibration to this file; estimates then use it only through JOULES_CALIBRATION",
               flags->path),
           {"--duration", "TIME", "Measure each load for this long (default: 3s)",
            [flags](const std::string& value) { flags->seconds_per_load = parse_seconds(value); }},
           export_json_flag(flags->json_path)},
      .run = [flags] { return workflow::execute(*flags); }};
}

}  // namespace joules::cli
