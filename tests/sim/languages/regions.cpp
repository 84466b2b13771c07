// An OpenMP loop for two threads, of which the second works for three fifths of the time and then waits.
// The clock ends their work, since two virtual CPUs may differ in speed.
#include <chrono>
#include <cstdint>

using std::chrono::steady_clock;

namespace heat {

void step(long microseconds) {
  const auto start = steady_clock::now();
#pragma omp parallel for schedule(static, 1) num_threads(2)
  for (int half = 0; half < 2; ++half) {
    const auto end = start + std::chrono::microseconds(half == 0 ? microseconds : microseconds * 3 / 5);
    for (std::uint64_t state = 1; steady_clock::now() < end;) {
      for (int i = 0; i < 10'000; ++i) {
        state = state * 6364136223846793005U + 1;
        asm volatile("" : "+r"(state));
      }
    }
  }
}

}  // namespace heat

int main() {
  // The steps differ in length, so that they do not keep step with the samples.
  for (long step = 0; step < 100; ++step) heat::step(5000 + 50 * step);
}
