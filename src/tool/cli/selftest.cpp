#include <memory>

#include "cli/flags.hpp"

namespace joules::cli {

Command selftest_command() {
  const auto flags = std::make_shared<workflow::SelftestRequest>();
  const auto take_duration = [flags](const std::string& value) {
    flags->seconds = parse_seconds(value);
    if (flags->seconds < 5 || flags->seconds > 3600) throw Error("expected a time from 5s to 60min");
  };
  return {.name = "selftest",
          .summary = "Find out how far a profile can be trusted on this machine, in about a minute",
          .examples = "Example:\n  joules selftest --export-json selftest.json",
          .flags = {{"--duration", "TIME", "Take about this long (default: 60s); longer is more precise",
                     take_duration},
                    export_json_flag(flags->json_path)},
          .run = [flags] { return workflow::execute(*flags); }};
}

}  // namespace joules::cli
