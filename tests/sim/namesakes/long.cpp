#include <ctime>

namespace ns {

// NOLINTNEXTLINE(misc-use-anonymous-namespace): it is mangled in another way
[[gnu::noinline]] static void toil(long until_clock) {
  while (std::clock() < until_clock) {
    for (int turn = 0; turn < 100'000; ++turn) asm volatile("");
  }
}

}  // namespace ns

extern "C" void run_long_in_cpp() { ns::toil(std::clock() + 3 * CLOCKS_PER_SEC / 10); }
