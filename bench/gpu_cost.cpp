// What tracing adds to a launch on the stand-in driver, and whether memory follows the number of launches.
#include <sys/resource.h>

#include <algorithm>
#include <cstdio>
#include <sstream>

#include "sim/machine.hpp"
#include "support/process.hpp"

namespace {

constexpr double most_added_ns = 2000;
constexpr double most_memory_growth = 1.2;

struct Flood {
  double launch_ns = 0;
  /// The program's peak, after a fifth of the launches and after all.
  double early_kib = 0;
  double final_kib = 0;
};

Flood flood(const test::Arguments& launcher, long count, int depth, int bits) {
  using test::operator+;
  const test::Outcome outcome =
      test::run(launcher + test::Arguments{test::program("sim-cuda"), "flood", std::to_string(count),
                                           std::to_string(depth), std::to_string(bits)});
  Flood result;
  if (!(std::istringstream(outcome.out) >> result.launch_ns >> result.early_kib >> result.final_kib))
    throw std::runtime_error(outcome.err);
  return result;
}

// The largest process so far, which is the profiler.
double largest_child_mb() {
  rusage usage{};
  ::getrusage(RUSAGE_CHILDREN, &usage);
  return static_cast<double>(usage.ru_maxrss) * 1024e-6;
}

}  // namespace

int main() try {
  sim::Machine machine;
  machine.add_package(0, {.watts = 10});
  machine.add_cuda_gpu(sim::turing);
  machine.start();
  const test::Arguments traced = {test::program("joules"), "profile", "--gpu-kernels", "-o",
                                  machine.root() + "/results"};

  flood(traced, 3'000'000, 20, 4);
  const double short_run_mb = largest_child_mb();
  const Flood long_run = flood(traced, 10'000'000, 20, 4);
  const double program_growth = long_run.final_kib / long_run.early_kib;
  bool is_met = std::max(program_growth, largest_child_mb() / short_run_mb) <= most_memory_growth;
  std::printf(
      "peak memory: the program %.1f MB after 2 million launches and %.1f MB after 10; the profiler %.0f MB "
      "for 3 million and %.0f MB for 10%s\n\n",
      long_run.early_kib * 1024e-6, long_run.final_kib * 1024e-6, short_run_mb, largest_child_mb(),
      is_met ? "" : "  MISSED");

  std::printf("%-38s %9s %9s %9s\n", "median of 3, 2 million launches each", "alone", "traced", "added");
  for (const auto& [name, depth, bits] : {std::tuple("16 stacks of 20 frames", 20, 4),
                                          {"1,024 stacks of 60 frames", 60, 10},
                                          {"every stack new, of 40 frames", 40, 40}}) {
    std::array<std::array<double, 3>, 3> rounds{};
    for (auto& [added_ns, alone_ns, traced_ns] : rounds) {
      alone_ns = flood({}, 2'000'000, depth, bits).launch_ns;
      traced_ns = flood(traced, 2'000'000, depth, bits).launch_ns;
      added_ns = traced_ns - alone_ns;
    }
    std::sort(rounds.begin(), rounds.end());
    const auto [added_ns, alone_ns, traced_ns] = rounds[1];
    std::printf("%-38s %6.0f ns %6.0f ns %6.0f ns%s\n", name, alone_ns, traced_ns, added_ns,
                added_ns <= most_added_ns ? "" : "  MISSED");
    is_met &= added_ns <= most_added_ns;
  }
  return is_met ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
