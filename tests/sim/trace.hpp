// Sampled threads and a counter, made up in memory: for machines larger or stranger than the one at hand.
#pragma once

#include "sim/outcome.hpp"
#include "sim/processor.hpp"

namespace sim {

struct Trace {
  unsigned seed = 1;
  double seconds = 6;
  int functions = 200;
  int threads = 16;
  double call_seconds = 0.02;
  /// All threads call function i as often as 1 / (i + 1), times a factor that changes about this often.
  double mix_seconds = INFINITY;
  /// Function 0 spends its time in itself and in this many more of its power, as an interpreter does: in
  /// short calls and one mix. They follow the other functions.
  int helpers = 0;
  /// The share of calls during which a thread sleeps instead.
  double asleep_fraction = 0.1;
  /// Powers lie between 2 W and this many times as much. The two commonest of three are at the ends.
  double power_ratio = 8;
  double idle_watts = 20;
  /// Of each 10 ms reading.
  double noise = 0.03;
  /// The power of n busy cores is their sum times n^(exponent - 1).
  double exponent = 1;
  /// How much all power rises from start to end.
  double drift = 0;
  double sample_seconds = 0.001;
  /// With 0, each reading is up to date.
  double counter_step_seconds = 0;
  Processor processor;
};

/// 64 threads on 32 cores, with an EPYC 7502's idle power, wake-up step and sibling threads.
inline Trace large_server(double limit_watts) {
  return {.seconds = 12,
          .functions = 20,
          .threads = 64,
          .mix_seconds = 0.5,
          .idle_watts = 77,
          .noise = 0.01,
          .sample_seconds = 0.002,
          .processor = {.wake_watts = 35,
                        .cores = 32,
                        .sibling_share = 0.56,
                        .limit_watts = limit_watts,
                        .limit_seconds = 1}};
}

/// One thread in long phases of three functions, the most frugal of which is an interpreter.
inline Trace interpreter_and_two_kernels() {
  return {.seconds = 9,
          .functions = 3,
          .threads = 1,
          .call_seconds = 0.14,
          .helpers = 7,
          .asleep_fraction = 0,
          .idle_watts = 3,
          .noise = 0,
          .sample_seconds = 0.002,
          .counter_step_seconds = 0.001};
}

struct TraceOutcome : Outcome {
  /// The share of the time at the power limit.
  double throttled = 0;
};

TraceOutcome play(const Trace& trace);

}  // namespace sim
