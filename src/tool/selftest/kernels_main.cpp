// The program that `joules selftest` starts.
//   joules-kernels alone SECONDS KERNEL THREADS
//   joules-kernels mixed SECONDS CALL_SECONDS
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <string_view>
#include <thread>
#include <vector>

#include "os/system.hpp"
#include "selftest/kernels.hpp"

namespace joules::selftest {
namespace {

constexpr std::array<void (*)(std::int64_t), kernel_count> kernels = {vector, memory, scalar};
constexpr double usual_mix_seconds = 0.4;

using Seconds = std::array<double, kernel_count>;

void run_alone(double seconds, std::size_t kernel, int thread_count) {
  const std::int64_t end_ns = os::monotonic_ns() + os::to_ns(seconds);
  std::vector<std::jthread> threads;
  for (int thread = 1; thread < thread_count; ++thread) threads.emplace_back(kernels.at(kernel), end_ns);
  kernels.at(kernel)(end_ns);
}

// Calls the kernels at random until each has had the time that it is owed. An excess is left as a debt.
void spend(Seconds& owed, double call_seconds, std::mt19937& random) {
  for (std::int64_t now_ns = os::monotonic_ns();;) {
    std::size_t chosen = kernel_count;
    double all_owed = 0;
    for (std::size_t kernel = 0; kernel < kernel_count; ++kernel) {
      if (owed[kernel] <= 0) continue;
      all_owed += owed[kernel];
      if (std::bernoulli_distribution(owed[kernel] / all_owed)(random)) chosen = kernel;
    }
    if (chosen == kernel_count) return;
    const double seconds =
        std::min(owed[chosen], call_seconds * std::uniform_real_distribution(0.5, 1.5)(random));
    const std::int64_t start_ns = now_ns;
    kernels[chosen](start_ns + os::to_ns(seconds));
    now_ns = os::monotonic_ns();
    owed[chosen] -= os::to_seconds(now_ns - start_ns);
  }
}

// Each mix is followed by its rotations. Every kernel thus runs equally long, and its true share of the
// energy is its share of the three powers.
void run_mixed(double seconds, double call_seconds) {
  const auto rounds = std::max(1L, std::lround(seconds / usual_mix_seconds / kernel_count));
  std::mt19937 random(std::random_device{}());
  Seconds owed{};
  for (long round = 0; round < rounds; ++round) {
    Seconds shares = {0.7, 0.2, 0.1};
    std::shuffle(shares.begin(), shares.end(), random);
    for (std::size_t turn = 0; turn < kernel_count; ++turn) {
      for (std::size_t kernel = 0; kernel < kernel_count; ++kernel)
        owed[kernel] +=
            shares[(kernel + turn) % kernel_count] * seconds / static_cast<double>(rounds) / kernel_count;
      spend(owed, call_seconds, random);
    }
  }
}

}  // namespace
}  // namespace joules::selftest

int main(int argc, char** argv) {
  using namespace joules::selftest;
  const std::vector<std::string_view> words(argv, argv + argc);
  const auto kernel =
      argc == 5 ? std::find(kernel_names.begin(), kernel_names.end(), words[3]) : kernel_names.end();
  if (kernel != kernel_names.end() && words[1] == "alone") {
    run_alone(std::atof(argv[2]), kernel - kernel_names.begin(), std::atoi(argv[4]));
  } else if (argc == 4 && words[1] == "mixed") {
    run_mixed(std::atof(argv[2]), std::atof(argv[3]));
  } else {
    std::fputs("This program is a part of `joules selftest`: run that instead.\n", stderr);
    return 2;
  }
  return 0;
}
