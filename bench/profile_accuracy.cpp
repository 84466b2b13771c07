// Misplaced energy against planted truth, beside the sample-count method: profile-accuracy [RUNS
// [PART_OF_A_NAME]]
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <string>

#include "sim/scene.hpp"
#include "sim/trace.hpp"
#include "stats/moments.hpp"

namespace {

constexpr double billing_tolerance = 0.1;
constexpr unsigned trace_seeds = 10;

struct SceneCase {
  const char* name;
  /// NaN for a scene that is only shown.
  double target;
  sim::Scene scene;
};

struct TraceCase {
  const char* name;
  /// NaN for "no worse than sample counts".
  double target;
  sim::Trace trace;
};

std::vector<SceneCase> scene_cases() {
  return {{"one thread, 20 ms phases", 0.02, {}},
          {"one thread, 4 ms phases", 0.04, {.phase_seconds = 0.004}},
          {"two threads, 30 ms phases", 0.03, {.threads = 2, .phase_seconds = 0.03}},
          {"equal powers", 0.02, {.watts = {20, 20, 20}}},
          {"beside an on/off 60 W neighbour, 10 W idle", 0.05, {.idle_watts = 10, .neighbour_watts = 60}},
          {"asleep 70 % of the time, 10 W idle", 0.05, {.idle_watts = 10, .asleep_fraction = 0.7}},
          {"signal sampler, two threads, 30 ms phases",
           0.05,
           {.threads = 2, .phase_seconds = 0.03, .flags = {"--sampler", "signal"}}},
          {"one leaf under three callers", 0.10, {.shared_leaf = true}},
          {"a counter that steps every 100 ms", NAN, {.counter_step_seconds = 0.1}},
          {"a counter that steps every second, 300 ms phases, 30 s",
           NAN,
           {.seconds = 30, .phase_seconds = 0.3, .counter_step_seconds = 1}},
          {"100 samples a second, 30 ms phases", NAN, {.phase_seconds = 0.03, .flags = {"-F", "100"}}}};
}

std::vector<TraceCase> trace_cases() {
  return {{"trace: 200 functions, 16 threads, 3 % noise", 0.05, {}},
          {"trace: concave in busy cores, 20 % drift",
           NAN,
           {.asleep_fraction = 0.4, .exponent = 0.6, .drift = 0.2}},
          {"trace: 5,000 functions, 60 s", NAN, {.seconds = 60, .functions = 5000}}};
}

std::string target_text(double target, const char* otherwise) {
  return std::isnan(target) ? otherwise : std::to_string(std::lround(100 * target)) + " %";
}

bool show(const SceneCase& item, int runs, int& covered) {
  std::vector<double> misplaced;
  std::vector<double> billed;
  for (int run = 0; run < runs; ++run) {
    const sim::SceneResult result = sim::play(item.scene);
    misplaced.push_back(result.misplaced);
    billed.push_back(result.billed);
    covered += result.covered;
  }
  sim::Scene by_time = item.scene;
  by_time.flags.insert(by_time.flags.end(), {"--attribution", "time"});
  const sim::SceneResult counted = sim::play(by_time);
  const double worst = *std::max_element(misplaced.begin(), misplaced.end());
  const double worst_billed = *std::max_element(
      billed.begin(), billed.end(), [](double a, double b) { return std::abs(a - 1) < std::abs(b - 1); });
  const bool met =
      std::isnan(item.target) || (worst <= item.target && std::abs(worst_billed - 1) <= billing_tolerance);
  std::printf("| %s | %.1f %% | %.2f | %.1f %% | %.2f | %s%s |\n", item.name, 100 * counted.misplaced,
              counted.billed, 100 * worst, worst_billed, target_text(item.target, "").c_str(),
              met ? "" : " MISSED");
  return met;
}

bool show(const TraceCase& item) {
  joules::stats::Moments by_fit;
  joules::stats::Moments by_time;
  for (sim::Trace trace = item.trace; trace.seed <= trace_seeds; ++trace.seed) {
    const sim::TraceResult result = sim::play(trace);
    by_fit.add(result.misplaced_by_fit);
    by_time.add(result.misplaced_by_time);
  }
  const bool met = by_fit.mean() <= (std::isnan(item.target) ? by_time.mean() : item.target);
  std::printf("| %s | %.1f %% | | %.1f %% | | %s%s |\n", item.name, 100 * by_time.mean(), 100 * by_fit.mean(),
              target_text(item.target, "no worse").c_str(), met ? "" : " MISSED");
  return met;
}

}  // namespace

int main(int argc, char** argv) try {
  const int runs = std::max(1, argc > 1 ? std::atoi(argv[1]) : 3);
  const auto is_wanted = [&](std::string_view name) {
    return argc < 3 || name.find(argv[2]) != std::string_view::npos;
  };
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  std::printf(
      "| Scene | By sample counts | billed | Fitted | billed | Target |\n|---|---|---|---|---|---|\n");
  bool met = true;
  int covered = 0;
  int intervals = 0;
  for (const SceneCase& item : scene_cases()) {
    if (!is_wanted(item.name)) continue;
    met &= show(item, runs, covered);
    intervals += 3 * runs;
  }
  for (const TraceCase& item : trace_cases()) {
    if (is_wanted(item.name)) met &= show(item);
  }
  std::printf(
      "\nScenes: the worst of %d runs. Traces: the mean of %u seeds. %d of %d intervals held the true "
      "share.\n",
      runs, trace_seeds, covered, intervals);
  return met ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
