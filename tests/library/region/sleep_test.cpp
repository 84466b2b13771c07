#include "region/sleep.hpp"

#include <gtest/gtest.h>

namespace test {
namespace {

TEST(SleepTally, TimeOffTheCpuComesFromWhereTheSleepWasSeenAndThenFromAll) {
  joules::region::SleepTally tally;
  const auto cpu_seconds_of = [&](std::size_t path, double cpu_seconds) {
    return tally.divide_cpu_time({{{0, 2}, {1, 4}, {2, 4}}, cpu_seconds}).at(path).cpu_seconds;
  };
  EXPECT_DOUBLE_EQ(cpu_seconds_of(2, 5), 2);
  for (const bool was_asleep : {true, true, true, false}) tally.add(2, was_asleep);
  EXPECT_NEAR(cpu_seconds_of(2, 7), 1, 1e-9);
  EXPECT_NEAR(cpu_seconds_of(1, 7), 4, 1e-9);
  EXPECT_NEAR(cpu_seconds_of(2, 3), 0, 1e-9);
  EXPECT_NEAR(cpu_seconds_of(1, 3), 2, 1e-9);
}

}  // namespace
}  // namespace test
