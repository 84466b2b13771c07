// Programs with several parts, to tell who spent the energy: sim-team NAME [NUMBER]
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <string>
#include <thread>
#include <vector>

#include "sim/workload.hpp"

#define FRAME [[gnu::noinline]]
#define KEEP_FRAME() asm volatile("" ::: "memory")

namespace {

const sim::Workload workload;

// Both members run this same code, so that only who runs it tells their powers apart.
FRAME void member(const char* name, double watts, double seconds, std::size_t account) {
  ::pthread_setname_np(::pthread_self(), name);
  std::mt19937 random(account);
  std::uniform_real_distribution<double> about(0.04, 0.2);
  for (double left_seconds = seconds; left_seconds > 0;) {
    const double burst_seconds = about(random);
    workload.burn(watts, burst_seconds, account);
    left_seconds -= burst_seconds;
    std::this_thread::sleep_for(std::chrono::duration<double>(about(random)));
  }
}

void two_threads(double seconds) {
  const std::jthread hungry(member, "hungry", 50, seconds, 1);
  const std::jthread frugal(member, "frugal", 10, seconds, 2);
}

// It wakes a hundred times a second for a few microseconds, or else works while it has the file "request".
void serve() {
  std::puts("ready");
  std::fflush(stdout);
  for (int wakes = 0; wakes < 3000; ++wakes) {
    ::usleep(10'000);
    if (::access("request", F_OK) != 0) continue;
    workload.burn(40, 0.2, 1);
    ::unlink("request");
  }
}

// NOLINTNEXTLINE(misc-no-recursion)
FRAME void descend(int depth) {
  if (depth == 0) return workload.burn(20, 2e-5);
  descend(depth - 1);  // the first way
  descend(depth - 1);  // the second way
  KEEP_FRAME();
}

// NOLINTNEXTLINE(readability-identifier-naming, modernize-use-using): as a C header has it
typedef struct {
  double seconds;
} point_t;

[[gnu::always_inline]] inline void step(const point_t* point) { workload.burn(20, point->seconds); }

}  // namespace

struct Row {
  std::string name;
  std::vector<int> cells;
};

FRAME void sort_by_value() {
  std::vector<Row> rows(60'000, {std::string(40, 'x'), std::vector<int>(40)});
  for (int round = 0; round < 5; ++round)
    std::sort(rows.begin(), rows.end(), [](Row a, Row b) { return a.name < b.name; });
}

FRAME void helper(double seconds) {
  const point_t point{seconds};
  step(&point);
}

FRAME void caller() {
  helper(0.3);  // the dear call
  helper(0.1);  // the cheap call
  KEEP_FRAME();
}

int main(int argc, char** argv) {
  const std::string_view name = argc > 1 ? argv[1] : "";
  const double number = argc > 2 ? std::atof(argv[2]) : 0;
  if (name == "threads") two_threads(number);
  if (name == "hungry") member("sim-team", 50, number, 1);
  if (name == "frugal") member("sim-team", 10, number, 2);
  if (name == "serve") serve();
  if (name == "exec") {
    helper(0.3);
    ::execlp("sleep", "sleep", "0.2", nullptr);
  }
  if (name == "copies") sort_by_value();
  if (name == "lines") caller();
  if (name == "recursion") descend(14);
  KEEP_FRAME();
}
