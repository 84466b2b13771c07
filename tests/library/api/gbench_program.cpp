// A user's benchmarks, on whatever machine JOULES_ROOT names. Each iteration draws 1 mJ.
#include <joules/gbench.hpp>

#include "sim/workload.hpp"

namespace {

const sim::Workload workload;

void draw_joules(double joules) {
  constexpr std::int64_t duration_ns = 20'000;
  for (const std::int64_t end_ns = sim::now_ns() + duration_ns; sim::now_ns() < end_ns;) continue;
  workload.declare(joules * 1e9 / duration_ns, duration_ns);
}

void one_line(benchmark::State& state) {
  const joules::EnergyCounters energy(state);
  for ([[maybe_unused]] auto _ : state) draw_joules(1e-3);
}
BENCHMARK(one_line)->Iterations(20'000)->Threads(1)->Threads(3);

void costly_setup(benchmark::State& state) {
  if (state.thread_index() == 1) {
    ::usleep(20'000);
    draw_joules(20);
    ::usleep(50'000);
  }
  for ([[maybe_unused]] auto _ : joules::EnergyCounters(state)) draw_joules(1e-3);
}
BENCHMARK(costly_setup)->Iterations(10'000)->Threads(2);

void costly_pause(benchmark::State& state) {
  joules::EnergyCounters energy(state);
  for (int done = 0; state.KeepRunning(); ++done) {
    if (done == 10'000) {
      energy.pause();
      draw_joules(20);
      ::usleep(50'000);
      energy.resume();
    }
    draw_joules(1e-3);
  }
}
BENCHMARK(costly_pause)->Iterations(20'000);

void too_short(benchmark::State& state) {
  const joules::EnergyCounters energy(state);
  for ([[maybe_unused]] auto _ : state) draw_joules(1e-3);
}
BENCHMARK(too_short)->Iterations(1);

}  // namespace

BENCHMARK_MAIN();
