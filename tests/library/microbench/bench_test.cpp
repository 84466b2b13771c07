
#include "joules/bench.hpp"

#include <cmath>
#include <sstream>

#include "os/system.hpp"
#include "sim/workload.hpp"
#include "support/driven_time.hpp"

namespace test {
namespace {

constexpr double call_joules = 30e-6;

class Bench : public InDrivenTime {
 protected:
  void one_microsecond() const {
    sleep_seconds(1e-6);
    workload.declare(call_joules * 1e6, 1000);
  }

  joules::BenchResult bench(const joules::Options& options = {}) {
    machine.start();
    return joules::bench([&] { one_microsecond(); }, options);
  }

  const sim::Workload workload;
};

TEST_F(Bench, AMicrosecondComesWithinTwoPercent) {
  machine.add_package(0, {.watts = 4, .range_joules = 10});
  machine.add_dram(0, {.watts = 1});
  const auto b = bench();
  const double true_joules = call_joules + 5 * b.seconds_per_call();
  EXPECT_NEAR(b.joules_per_call(), true_joules, 0.02 * true_joules);
  EXPECT_LT(b.interval().low, b.joules_per_call());
  EXPECT_GT(b.interval().high, b.joules_per_call());
  EXPECT_GE(b.seconds_per_call(), 1e-6);
  EXPECT_NEAR(b.idle_watts(), 5, 1);
  EXPECT_EQ(b.measurement().quality(), Quality::measured);
  EXPECT_NEAR(b.measurement().watts(), b.joules_per_call() / b.seconds_per_call(), 1e-6);
}

// Without its edges, 0.5 s of a counter that steps every 0.15 s would be out by 10 % or more.
TEST_F(Bench, ItStartsAndStopsOnTheEdgesOfACounterThatIsSlowerThanDocumented) {
  machine.add_package(0, {.watts = 1, .step_seconds = 0.15});
  const auto b = bench({.budget_seconds = 0.5});
  const double true_joules = call_joules + b.seconds_per_call();
  EXPECT_NEAR(b.joules_per_call(), true_joules, 0.03 * true_joules);
  EXPECT_NEAR(b.idle_watts(), 1, 0.1);
}

TEST_F(Bench, CallsOfNanosecondsAreCountedCallForCall) {
  machine.add_package(0, {.watts = 20});
  machine.start();
  double calls = 0;
  const auto b = joules::bench(
      [&] {
        sleep_seconds(80e-9);
        return ++calls;
      },
      {.relative_margin = 0, .budget_seconds = 0.4});
  const double counted_calls = b.measurement().seconds() / b.seconds_per_call();
  EXPECT_LT(counted_calls, calls);
  EXPECT_GT(counted_calls, 0.7 * calls);
  EXPECT_NEAR(b.joules_per_call() / b.seconds_per_call(), 20, 0.6);
  EXPECT_GE(b.measurement().seconds(), 0.4);
}

TEST_F(Bench, ACallLongerThanTheBudgetStillGetsAnInterval) {
  machine.add_package(0, {.watts = 20});
  machine.start();
  const auto b = joules::bench([] { sleep_seconds(0.05); }, {.budget_seconds = 0.01});
  EXPECT_NEAR(b.joules_per_call(), 20 * b.seconds_per_call(), 0.2);
  EXPECT_GE(b.seconds_per_call(), 0.05);
  EXPECT_GT(b.interval().high, b.interval().low);
}

TEST_F(Bench, AWideIntervalAtTheEndOfTheBudgetIsAWarning) {
  machine.add_package(0, {.watts = 20});
  const auto b = bench({.relative_margin = 1e-9, .budget_seconds = 0.05});
  std::ostringstream text;
  text << b;
  EXPECT_THAT(text.str(),
              testing::AllOf(HasSubstr("µJ  measured; 95 % interval"), HasSubstr("budget_seconds")));
}

TEST_F(Bench, AThreadTimesTheEdgesOfQueuedGpuWork) {
  constexpr double kernel_watts = 250;
  constexpr double kernel_seconds = 200e-6;
  machine.add_package(0, {.watts = 10});
  const auto gpu = machine.add_gpu(50);
  gpu.nvml.latency_us = 500;
  machine.start();
  int launches = 0;
  std::vector<int> batches;
  const auto sync = [&] {
    gpu.counter.synchronize();
    batches.push_back(std::exchange(launches, 0));
  };
  const auto launch = [&] {
    gpu.counter.launch(kernel_watts, kernel_seconds);
    ++launches;
  };
  const auto b = joules::bench(launch, {.sync = sync});
  const double true_joules = kernel_watts * kernel_seconds + 60 * b.seconds_per_call();
  EXPECT_NEAR(b.joules_per_call(), true_joules, 0.02 * true_joules);
  EXPECT_NEAR(b.idle_watts(), 60, 6);
  EXPECT_EQ(b.measurement().quality(), Quality::measured);
  EXPECT_EQ(launches, 0);
  std::sort(batches.begin(), batches.end());
  EXPECT_NEAR(batches[batches.size() / 2] * kernel_seconds, 0.1, 0.02);
}

TEST_F(Bench, AnExceptionPassesThroughAndEndsTheWatchingThread) {
  machine.add_package(0, {.watts = 20});
  machine.start();
  const std::int64_t failure_ns = joules::os::monotonic_ns() + 400'000'000;
  const auto fail_later = [&] {
    if (joules::os::monotonic_ns() > failure_ns) throw std::domain_error("from the code");
  };
  EXPECT_THROW(joules::bench(fail_later, {.sync = [] {}}), std::domain_error);
}

TEST_F(Bench, AFrozenCounterGivesTheTimeAndNoEnergy) {
  machine.add_package(0, {.watts = 20}).freeze();
  const auto b = bench({.budget_seconds = 0.05});
  EXPECT_EQ(b.measurement().quality(), Quality::unavailable);
  for (const double value : {b.joules_per_call(), b.interval().low, b.interval().high, b.idle_watts()})
    EXPECT_TRUE(std::isnan(value));
  EXPECT_GE(b.seconds_per_call(), 1e-6);
}

TEST_F(Bench, AnEstimateSaysThatItFollowsTimeAlone) {
  const auto b = bench({.budget_seconds = 0.05});
  EXPECT_EQ(b.measurement().quality(), Quality::estimated);
  EXPECT_GT(b.joules_per_call(), 0);
  EXPECT_THAT(b.measurement().warnings(), Contains(HasSubstr("CPU time alone")));
}

TEST_F(Bench, BadOptionsAreRefusedBeforeTheFirstCall) {
  const auto refusal = [](const joules::Options& options) {
    return error_of([&] { joules::bench([] { throw std::logic_error("it was called"); }, options); });
  };
  EXPECT_THAT(refusal({.require_measured = true}), HasSubstr("a measurement is required"));
  EXPECT_THAT(refusal({.relative_margin = 5}), HasSubstr("0.01 for 1 %"));
  EXPECT_THAT(refusal({.budget_seconds = -1}), HasSubstr("budget_seconds is -1"));
  EXPECT_THAT(refusal({.budget_seconds = NAN}), HasSubstr("budget_seconds"));
}

TEST_F(Bench, AMeterThatWasTooShortPointsHere) {
  machine.add_package(0, {.watts = 20});
  machine.add_gpu(100);
  EXPECT_THAT(measure_for(machine, 0.005).warnings(), Contains(HasSubstr("joules::bench")));
}

}  // namespace
}  // namespace test
