// An OpenMP loop for two threads, of which the second has three fifths of the first's work and then waits.
#include <chrono>
#include <cstdint>

namespace heat {

void step(std::uint64_t rounds) {
#pragma omp parallel for schedule(static, 1) num_threads(2)  // the region
  for (int half = 0; half < 2; ++half) {
    std::uint64_t state = 1;
    for (std::uint64_t i = half == 0 ? rounds : rounds * 3 / 5; i > 0; --i) {
      state = state * 6364136223846793005U + 1;
      asm volatile("" : "+r"(state));
    }
  }
}

}  // namespace heat

int main() {
  using std::chrono::steady_clock;
  for (const auto end = steady_clock::now() + std::chrono::milliseconds(700); steady_clock::now() < end;)
    heat::step(3'000'000);
}
