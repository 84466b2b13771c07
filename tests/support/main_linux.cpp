// A real energy counter steps on time. The simulated one is a thread, and stands still while the host of a
// virtual machine withholds the CPU. A test that fails after such a stall had no true reading to go by, so it
// runs again. Any other failure stands, and so does that of the last try.
#include <gmock/gmock.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "sim/machine.hpp"

namespace {

using namespace std::chrono_literals;

// One window of the power fit.
constexpr std::chrono::duration<double> stall = 10ms;
constexpr int most_tries = 3;
constexpr const char* try_variable = "JOULES_TEST_TRY";

// Stalls come in spells of several seconds.
void await_calm() {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point start = Clock::now();
  for (Clock::time_point calm_since = start, now = start; now < calm_since + 2s && now < start + 20s;) {
    std::this_thread::sleep_for(1ms);
    const Clock::time_point before = std::exchange(now, Clock::now());
    if (now - before > stall / 2) calm_since = now;
  }
}

}  // namespace

int main(int count, char** arguments) {
  const std::vector<char*> original_arguments(arguments, arguments + count + 1);
  testing::InitGoogleMock(&count, arguments);
  const int status = RUN_ALL_TESTS();

  const double longest_seconds = sim::Machine::longest_step_seconds();
  const char* try_text = std::getenv(try_variable);
  const int this_try = try_text != nullptr ? std::stoi(try_text) : 1;
  if (status == 0 || longest_seconds < stall.count() || this_try >= most_tries ||
      testing::UnitTest::GetInstance()->test_to_run_count() > 1)
    return status;

  std::printf("The simulated counter stood still for %.0f ms, so the test runs again.\n",
              1e3 * longest_seconds);
  std::fflush(nullptr);
  await_calm();
  ::setenv(try_variable, std::to_string(this_try + 1).c_str(), 1);
  ::execv("/proc/self/exe", original_arguments.data());
  return status;
}
