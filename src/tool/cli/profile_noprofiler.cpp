#include "cli/command.hpp"
#include "joules/joules.hpp"

namespace joules::cli {

Command profile_command() {
  return {.name = "profile",
          .summary = "Find the energy of each function and call tree (only on Linux)",
          .run = []() -> int {
            throw Error(
                "`joules profile` is not available on this system, only on Linux; mark parts of the program "
                "with JOULES_REGION, or measure all of it with `joules run`");
          }};
}

Command selftest_command() {
  return {.name = "selftest",
          .summary = "Find out how far a profile can be trusted on this machine (only on Linux)",
          .run = []() -> int {
            throw Error(
                "`joules selftest` tests the profiler, which is only on Linux; `joules doctor` checks the "
                "counters");
          }};
}

}  // namespace joules::cli
