// Two processes or threads at once, of 50 and 10 W, against their true shares: task-accuracy [ROUNDS]
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <stdexcept>

#include "sim/machine.hpp"
#include "support/json.hpp"
#include "support/process.hpp"

namespace {

constexpr double most_error = 0.1;

struct Case {
  const char* name;
  const char* command;
  /// $0 is sim-burn, $1 sim-team, and $2 a digit that differs from round to round.
  const char* script;
  /// Otherwise nothing tells the two apart, and the intervals must allow for that.
  bool can_be_resolved = true;
};

constexpr const char* in_bursts = R"("$0" 50 2 1 1 0.1$2 0.1 & "$0" 10 2 2 1 0.0$2 0.07; wait)";
constexpr const char* one_ends_first = R"("$0" 50 1.$2 1 & "$0" 10 3 2; wait)";
constexpr const char* one_starts_late = R"("$0" 50 2 1 & sleep 0.$2; "$0" 10 2 2; wait)";
constexpr const char* both_steady = R"("$0" 50 2.$2 1 & "$0" 10 2.$2 2; wait)";
const Case cases[] = {{"processes in bursts", "run", in_bursts},
                      {"processes in bursts", "profile", in_bursts},
                      {"threads in bursts", "profile", R"("$1" threads 1.$2)"},
                      {"each also runs alone", "run", one_starts_late},
                      {"each also runs alone", "profile", one_starts_late},
                      {"one process ends first", "run", one_ends_first},
                      {"one process ends first", "profile", one_ends_first},
                      {"both steady throughout", "run", both_steady, false},
                      {"both steady throughout", "profile", both_steady, false}};

struct Tally {
  double worst_error = 0;
  int resolved = 0;
  int held = 0;
};

test::Json row_of(const test::Json& result, const Case& scene, std::size_t account) {
  if (std::string_view(scene.name).starts_with("threads"))
    return result["threads"].named(account == 1 ? "hungry" : "frugal");
  const test::Json rows = result["processes"];
  for (std::size_t index = 0; index < rows.size(); ++index) {
    const test::Arguments arguments = rows.at(index)["arguments"].strings();
    if (arguments.size() > 3 && arguments[3] == std::to_string(account)) return rows.at(index);
  }
  throw std::runtime_error("a process has no row");
}

void play(const Case& scene, int round, Tally& tally) {
  sim::Machine machine;
  machine.add_package(0, {.watts = 10});
  machine.hide_other_processes();
  machine.start();
  const test::Json result = test::Json::parse(
      test::run_joules({scene.command, "-o", machine.root(), "--export-json", "-", "sh", "-c", scene.script,
                        test::program("sim-burn"), test::program("sim-team"), std::to_string(9 - round % 5)})
          .out);
  machine.pause();
  for (const std::size_t account : {1, 2}) {
    const test::Json row = row_of(result, scene, account);
    const double error_joules = std::abs(row["joules"].number() - machine.true_share_joules(account));
    tally.worst_error = std::max(tally.worst_error, error_joules / machine.true_share_joules(account));
    tally.resolved += row["power_resolved"].boolean() ? 1 : 0;
    tally.held += error_joules <= row["margin_joules"].number() ? 1 : 0;
  }
}

}  // namespace

int main(int argc, char** argv) try {
  const int rounds = argc > 1 ? std::max(1, std::atoi(argv[1])) : 5;
  bool meets_targets = true;
  std::puts("| Scene | Command | Worst error | Resolved | Intervals that held |\n|---|---|---|---|---|");
  for (const Case& scene : cases) {
    Tally tally;
    for (int round = 0; round < rounds; ++round) play(scene, round, tally);
    std::printf("| %s | `%s` | %.1f %% | %d of %d | %d of %d |\n", scene.name, scene.command,
                100 * tally.worst_error, tally.resolved, 2 * rounds, tally.held, 2 * rounds);
    meets_targets &= scene.can_be_resolved ? tally.worst_error <= most_error : tally.held == 2 * rounds;
  }
  return meets_targets ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
