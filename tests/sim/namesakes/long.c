#include <time.h>

__attribute__((noinline)) static void work(long until_clock) {
  while (clock() < until_clock) {
    for (volatile int turn = 0; turn < 100000; ++turn) continue;
  }
}

void run_long_in_c(void) { work(clock() + 3 * CLOCKS_PER_SEC / 10); }
