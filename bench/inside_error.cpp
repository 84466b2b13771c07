// How close regions and bench come to the simulated machine's truth.
#include <sys/wait.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <joules/bench.hpp>

#include "sim/machine.hpp"
#include "sim/region_scenes.hpp"

namespace {

constexpr double target_region_error = 0.05;
constexpr double target_bench_error = 0.02;
constexpr double target_bench_seconds = 2;
constexpr int coverage_runs = 200;
// A true 95 % falls below this in one set of runs in a hundred.
constexpr double least_coverage = 0.91;

bool judge_regions(const sim::Machine& machine, const char* scene) {
  double worst_error = 0;
  double sleeper_joules = 0;
  double all_joules = 0;
  for (const joules::RegionRow& row : joules::regions()) {
    all_joules += row.self_joules();
    if (row.name() == "asleep") sleeper_joules = row.joules();
    for (std::size_t index = 0; index < sim::region_names.size(); ++index) {
      if (row.name() == sim::region_names.at(index))
        worst_error = std::max(worst_error, std::abs(row.joules() / machine.account_joules(index) - 1));
    }
  }
  std::printf("| %s | %.1f %% | %.2f %% |\n", scene, 100 * worst_error, 100 * sleeper_joules / all_joules);
  return all_joules > 0 && worst_error <= target_region_error;
}

// Regions add up for the life of a process, so each scene has its own.
bool measure_regions(const char* scene, void (*play)(double, double), double phase_seconds) {
  std::fflush(stdout);
  const pid_t child = ::fork();
  if (child == 0) {
    std::exit([&] {
      sim::Machine machine;
      machine.add_package(0, {.watts = 0.05});
      machine.hide_other_processes();
      machine.start();
      play(phase_seconds, 2);
      return judge_regions(machine, scene) ? 0 : 1;
    }());
  }
  int status = -1;
  ::waitpid(child, &status, 0);
  return status == 0;
}

// A function of 1 µs, whose energy is drawn afresh every 1,000 calls from around 30 µJ.
bool measure_bench(const char* scene, double static_watts, double spread, int runs) {
  constexpr double mean_watts = 30;
  sim::Machine machine;
  machine.add_package(0, {.watts = static_watts});
  machine.start();
  const sim::Workload workload;
  std::mt19937 random(1);
  std::uniform_real_distribution<double> draw(mean_watts * (1 - spread), mean_watts * (1 + spread));
  double watts = 0;
  long calls = 0;
  const auto one_microsecond = [&] {
    if (calls++ % 1000 == 0) watts = draw(random);
    for (const std::int64_t end_ns = sim::now_ns() + 1000; sim::now_ns() < end_ns;) continue;
    workload.declare(watts, 1000);
  };

  double worst_error = 0;
  double longest_seconds = 0;
  double covered = 0;
  for (int run = 0; run < runs; ++run) {
    const std::int64_t start_ns = sim::now_ns();
    const joules::BenchResult result = joules::bench(one_microsecond);
    longest_seconds = std::max(longest_seconds, static_cast<double>(sim::now_ns() - start_ns) * 1e-9);
    const double true_joules = mean_watts * 1e-6 + static_watts * result.seconds_per_call();
    worst_error = std::max(worst_error, std::abs(result.joules_per_call() / true_joules - 1));
    covered += result.interval().low <= true_joules && true_joules <= result.interval().high ? 1 : 0;
  }
  std::printf("| %s | %d | %.2f %% | %.2f | %.1f %% |\n", scene, runs, 100 * worst_error, longest_seconds,
              100 * covered / runs);
  return worst_error <= target_bench_error && longest_seconds <= target_bench_seconds &&
         covered / runs >= least_coverage;
}

}  // namespace

int main() {
  std::printf("| Regions | Largest error | The sleeper's share |\n|---|---|---|\n");
  bool met = measure_regions("two threads and a sleeper, 30 ms phases", sim::two_threads_and_a_sleeper, 0.03);
  met &= measure_regions("two threads and a sleeper, 5 ms phases", sim::two_threads_and_a_sleeper, 0.005);
  met &= measure_regions("work and sleep by turns, 20 ms each", sim::work_and_sleep_by_turns, 0.02);
  met &= measure_regions("work and sleep by turns, 1 ms each", sim::work_and_sleep_by_turns, 0.001);
  // Shows a limit, and has no target: falling asleep takes CPU time, for which the simulation draws nothing.
  measure_regions("work and sleep by turns, 0.1 ms each", sim::work_and_sleep_by_turns, 0.0001);
  met &= measure_regions("one thread, calls of 20 to 60 µs in a mix that changes", sim::call_regions, 40e-6);

  std::printf("\n| bench | Runs | Largest error | Longest run, s | Interval covers the truth |\n");
  std::printf("|---|---|---|---|---|\n");
  met &= measure_bench("steady, beside 10 W of static power", 10, 0, 20);
  // Static power would make the truth follow each run's own speed, and so be easier to cover.
  met &= measure_bench("varying by ±20 %", 0.05, 0.2, coverage_runs);
  std::printf("\nTargets: regions within 5 %%, bench within 2 %% in 2 s, coverage of about 95 %%: %s\n",
              met ? "met" : "MISSED");
  return met ? 0 : 1;
}
