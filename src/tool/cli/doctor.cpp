#include "cli/flags.hpp"

namespace joules::cli {

Command doctor_command() {
  const auto flags = std::make_shared<workflow::DoctorRequest>();
  return {.name = "doctor",
          .summary = "Show what can be measured here, what cannot and why, and the fix",
          .flags = {export_json_flag(flags->json_path)},
          .run = [flags] { return workflow::execute(*flags); }};
}

}  // namespace joules::cli
