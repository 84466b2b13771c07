// How well a GPU's energy is divided among kernels: gpu-accuracy [--live] [RUNS [FIRST_SEED]]
#include <cstdio>
#include <cstring>

#include "sim/gpu_trace.hpp"

namespace {

constexpr double no_target = 1;
constexpr double least_coverage = 0.93;
constexpr double least_share_under_launcher = 0.98;

struct Row {
  const char* name;
  sim::GpuScene scene;
  double most_misplaced = no_target;
  bool is_steady = false;
  bool runs_live = false;
};

// The 26 kernels that AccelWattch measured on a Volta draw 102 to 230 W. These are every fourth, by power.
const std::vector<double> volta_watts = {102, 130, 152, 167, 178, 195, 220};

sim::CardSpec sharing(sim::CardSpec card) {
  card.additivity = 0;
  return card;
}

sim::KernelMix loop_of(double kernel_seconds, double idle_share = 0) {
  return {.shortest_seconds = 0.5 * kernel_seconds,
          .longest_seconds = 1.5 * kernel_seconds,
          .mix_seconds = 0,
          .idle_share = idle_share};
}

std::vector<Row> rows() {
  const sim::KernelMix two_streams{.streams = 2, .idle_share = 0.3};
  return {
      {"a changing mix", {}, 0.04, false, true},
      {"the same, a quarter seen", {.card = sim::a100}, 0.08, false, true},
      {"two streams, powers add", {two_streams}, 0.08, false, true},
      {"two streams, powers averaged", {two_streams, sharing(sim::turing)}, 0.08},
      {"two streams, a quarter seen", {two_streams, sim::a100}, 0.08},
      {"idle half of the time", {{.idle_share = 0.5}}, 0.04},
      {"the same, a quarter seen", {{.idle_share = 0.5}, sim::a100}, 0.08},
      {"kernels of 20 to 50 µs", {{.shortest_seconds = 20e-6, .longest_seconds = 50e-6}}, 0.04},
      {"kernels of 0.2 to 0.5 s", {{.shortest_seconds = 0.2, .longest_seconds = 0.5}, sim::a100}, 0.08},
      {"seven of Volta's kernels", {{.watts = volta_watts}}, 0.04},
      {"the same, a quarter seen", {{.watts = volta_watts}, sim::a100}, 0.08},
      {"a neighbour of 120 W", {.neighbour_watts = 120}},
      {"5 s before a context, idle half", {.mix = {.idle_share = 0.5}, .seconds_without_context = 5}, 0.04},
      {"a run of 2 s", {{.seconds = 2}}},
      {"a run of 0.2 s, a quarter seen", {{.seconds = 0.2}, sim::a100}},
      {"a steady loop of 10 ms", {loop_of(0.0035)}, no_target, true, true},
      {"the same, a quarter seen", {loop_of(0.0035), sim::a100}, no_target, true},
      {"a loop near 100 ms, a quarter seen", {loop_of(0.027, 0.2), sim::a100}},
      {"a loop near 300 ms, a quarter seen", {loop_of(0.08, 0.2), sim::a100}},
  };
}

struct Sums {
  double misplaced = 0;
  double by_time = 0;
  double kernels = 0;
  double resolved = 0;
  double covered = 0;
  double margin_share = 0;
  double unexplained_share = 0;
  double under_launcher = 1;

  void add(const sim::GpuOutcome& outcome) {
    misplaced += outcome.misplaced();
    by_time += outcome.by_time().misplaced();
    unexplained_share += outcome.unexplained_joules / outcome.gpu_joules;
    for (const sim::FunctionOutcome& kernel : outcome.functions) {
      ++kernels;
      resolved += kernel.is_resolved && outcome.functions.size() > 1 ? 1 : 0;
      covered += sim::GpuOutcome::holds(kernel) ? 1 : 0;
      margin_share += kernel.margin_joules / outcome.program_joules() / 2;
    }
  }
};

bool play(const Row& row, bool is_live, int runs, unsigned first_seed) {
  Sums sums;
  for (int run = 0; run < runs; ++run) {
    sim::GpuScene scene = row.scene;
    scene.mix.seed = first_seed + run;
    if (!is_live) {
      sums.add(sim::play_in_memory(scene));
      continue;
    }
    const sim::LiveGpuOutcome outcome = sim::play_live(scene);
    sums.add(outcome);
    sums.under_launcher = std::min(sums.under_launcher, outcome.share_under_launcher);
  }
  const bool is_met = sums.misplaced / runs <= row.most_misplaced && (!row.is_steady || sums.resolved == 0) &&
                      sums.covered >= least_coverage * sums.kernels &&
                      sums.under_launcher >= least_share_under_launcher;
  std::printf("%-36s %7.1f %% %7.1f %% %7.0f %% %7.0f %% %7.1f %% %9.1f %%", row.name,
              100 * sums.misplaced / runs, 100 * sums.by_time / runs, 100 * sums.resolved / sums.kernels,
              100 * sums.covered / sums.kernels, 100 * sums.margin_share / runs,
              100 * sums.unexplained_share / runs);
  if (is_live) std::printf(" %12.1f %%", 100 * sums.under_launcher);
  std::puts(is_met ? "" : "  MISSED");
  std::fflush(stdout);
  return is_met;
}

}  // namespace

int main(int argc, char** argv) {
  const bool is_live = argc > 1 && std::strcmp(argv[1], "--live") == 0;
  const int first = is_live ? 2 : 1;
  const int runs = argc > first ? std::atoi(argv[first]) : (is_live ? 5 : 100);
  const unsigned first_seed = argc > first + 1 ? std::atoi(argv[first + 1]) : 1000;
  std::printf("%-36s %9s %9s %9s %9s %9s %11s%s\n", "scene", "misplaced", "by time", "resolved", "held",
              "± allows", "unexplained", is_live ? " under launcher" : "");
  bool is_met = true;
  for (const Row& row : rows()) {
    if (!is_live || row.runs_live) is_met &= play(row, is_live, runs, first_seed);
  }
  return is_met ? 0 : 1;
}
