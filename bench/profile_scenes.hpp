// What profile-accuracy plays, and the target of each.
#pragma once

#include <string>
#include <vector>

#include "sim/scene.hpp"
#include "sim/trace.hpp"

namespace bench {

enum class Bound {
  /// The scene shows a limit.
  none,
  share,
  of_time_shares,
  /// No worse than time shares, and every wrong row is unresolved.
  told,
  /// Only the program's bill has a target, and every interval must hold.
  billed
};

struct Target {
  Bound bound = Bound::none;
  double value = 0;
  /// How far the program's joules may be from the true ones.
  double billing = 0.1;
};

struct SceneCase {
  std::string name;
  Target target;
  sim::Scene scene;

  /// One of the scenes of long phases on the additive machine, whose median ± has a target.
  bool is_plain() const {
    return scene.pattern == "turns" && scene.processor.wake_watts == 0 && scene.neighbour_off_seconds > 0;
  }
};

struct TraceCase {
  std::string name;
  Target target;
  sim::Trace trace;
};

inline Target at_most(double share) { return {Bound::share, share}; }

inline std::vector<SceneCase> long_phases() {
  return {{"20 ms phases", at_most(0.02), {}},
          {"4 ms phases", at_most(0.04), {.call_seconds = 0.004}},
          {"30 ms phases, two threads", at_most(0.03), {.threads = 2, .call_seconds = 0.03}},
          {"equal powers", at_most(0.02), {.watts = {20, 20, 20}}},
          {"beside an on/off 60 W neighbour", at_most(0.05), {.idle_watts = 10, .neighbour_watts = 60}},
          {"asleep 70 % of the time", at_most(0.05), {.idle_watts = 10, .asleep_fraction = 0.7}},
          {"30 ms phases, two threads, signal sampler",
           at_most(0.05),
           {.threads = 2, .call_seconds = 0.03, .flags = {"--sampler", "signal"}}},
          {"one leaf under three callers", at_most(0.10), {.shared_leaf = true}}};
}

inline std::vector<SceneCase> short_calls() {
  const auto calls = [](sim::Scene scene) {
    scene.pattern = scene.pattern == "turns" ? "calls" : scene.pattern;
    scene.seconds = 12;
    scene.call_seconds = 40e-6;
    scene.idle_watts = 6;
    return scene;
  };
  const std::array<double, 3> watts = {38, 6, 17};
  // The simulator's own thread would take 3 % of the energy as another process, which is most of the target.
  const auto threads = [&](const char* pattern, double seconds, const char* sampler) {
    return sim::Scene{.pattern = pattern,
                      .seconds = 4,
                      .call_seconds = seconds,
                      .watts = watts,
                      .idle_watts = 6,
                      .shows_other_processes = false,
                      .flags = {"--sampler", sampler}};
  };
  const Target billed{Bound::billed, 0, 0.05};
  return {{"calls of 20 to 60 µs", at_most(0.04), calls({.watts = watts})},
          {"calls of 20 to 60 µs, two threads", at_most(0.05), calls({.threads = 2, .watts = watts})},
          {"calls of 20 to 60 µs, powers 1.4-fold apart", at_most(0.02), calls({.watts = {28, 20, 24}})},
          {"calls of 20 to 60 µs in a mix that never changes",
           {Bound::told},
           calls({.mix_seconds = INFINITY, .watts = watts})},
          {"20 ms phases and such calls in one program", at_most(0.04),
           calls({.pattern = "both", .watts = watts})},
          {"a thread for each request of 4 ms", billed, threads("requests", 0.004, "perf")},
          {"a thread for each request of 4 ms, signal sampler", billed, threads("requests", 0.004, "signal")},
          {"`std::async` tasks of 3 ms, signal sampler", billed, threads("tasks", 0.003, "signal")}};
}

inline std::vector<SceneCase> limits() {
  return {{"calls of 1 to 3 µs", {}, {.pattern = "calls", .seconds = 12, .call_seconds = 2e-6}},
          {"beside a steady 60 W neighbour",
           {},
           {.idle_watts = 10, .neighbour_watts = 60, .neighbour_off_seconds = 0}},
          {"a counter that steps every 100 ms", {}, {.counter_step_seconds = 0.1}},
          {"a counter that steps every second, 300 ms phases, 30 s",
           {},
           {.seconds = 30, .call_seconds = 0.3, .counter_step_seconds = 1}},
          {"100 samples a second, 30 ms phases", {}, {.call_seconds = 0.03, .flags = {"-F", "100"}}}};
}

/// Each scene that has a target is played on both machines.
inline std::vector<SceneCase> scene_cases() {
  std::vector<SceneCase> cases;
  for (const auto& group : {long_phases(), short_calls()}) {
    for (const SceneCase& item : group) {
      cases.push_back({"additive: " + item.name, item.target, item.scene});
      cases.push_back({"server: " + item.name, item.target, sim::on_a_server(item.scene)});
    }
  }
  for (const SceneCase& item : limits()) cases.push_back({"additive: " + item.name, item.target, item.scene});
  return cases;
}

inline std::vector<TraceCase> trace_cases() {
  const auto big = [](double call_seconds, double limit_watts) {
    sim::Trace trace = sim::large_server(limit_watts);
    trace.call_seconds = call_seconds;
    trace.counter_step_seconds = 0.001;
    trace.processor.step_jitter_seconds = 190e-6;
    return trace;
  };
  const Target half{Bound::of_time_shares, 0.5};
  const Target no_worse{Bound::of_time_shares, 1};
  return {
      {"trace: 200 functions, 16 threads, 3 % noise", at_most(0.05), {}},
      {"trace: concave in busy cores, 20 % drift",
       no_worse,
       {.asleep_fraction = 0.4, .exponent = 0.6, .drift = 0.2}},
      {"trace: 5,000 functions, 60 s", no_worse, {.seconds = 60, .functions = 5000}},
      {"trace: long phases, one of which is an interpreter's short calls", at_most(0.02),
       sim::interpreter_and_two_kernels()},
      {"trace: 64 threads on 32 cores with a wake-up step and a limit, 20 ms phases", half, big(0.02, 450)},
      {"trace: the same, with calls of 50 to 150 µs", half, big(100e-6, 450)},
      {"trace: the same, always at the limit", {}, big(100e-6, 200)}};
}

}  // namespace bench
