// Wraps, and counters that misbehave.

#include <cmath>
#include <filesystem>

#include "support/driven_time.hpp"

namespace test {
namespace {

using Counters = InDrivenTime;

TEST_F(Counters, EveryDomainIsRightThroughSeveralWrapsInOneInterval) {
  const std::map<std::string, sim::Counter*> truths = {
      {"package-0", &machine.add_package(0, {.watts = 40, .range_joules = 30, .start_joules = 29})},
      {"core-0", &machine.add_zone("intel-rapl:0:0", "core", {.watts = 25, .range_joules = 20})},
      {"uncore-0", &machine.add_zone("intel-rapl:0:1", "uncore", {.watts = 5, .range_joules = 4})},
      {"dram-0", &machine.add_dram(0, {.watts = 8, .range_joules = 7})},
      {"psys", &machine.add_zone("intel-rapl:1", "psys", {.watts = 70, .range_joules = 55})}};
  const auto m = measure_for(machine, 2.7);
  for (const auto& [name, counter] : truths) {
    EXPECT_NEAR(domain(m, name).joules(), counter->true_joules(), exactly) << name;
    EXPECT_EQ(domain(m, name).quality(), Quality::measured) << m;
  }
}

TEST_F(Counters, EachWrapsByItsOwnRealRange) {
  auto& package = machine.add_package(0, {.watts = 50, .start_joules = 262143});
  auto& dram = machine.add_dram(0, {.watts = 50, .range_joules = 65712.999613, .start_joules = 65712});
  const auto m = measure_for(machine, 0.1);
  EXPECT_NEAR(domain(m, "package-0").joules(), package.true_joules(), 2e-6);
  EXPECT_NEAR(domain(m, "dram-0").joules(), dram.true_joules(), 2e-6);
  EXPECT_EQ(m.quality(), Quality::measured);
}

TEST_F(Counters, AWrapInTheSecondOfTwoIntervalsCounts) {
  machine.add_package(0, {.watts = 10});
  auto& dram = machine.add_dram(0, {.watts = 10, .range_joules = 100, .start_joules = 98});
  joules::Meter meter;
  for (const double seconds : {0.05, 0.3}) {
    meter.start();
    machine.run_for(seconds);
    meter.stop();
  }
  EXPECT_NEAR(domain(meter.result(), "dram-0").joules(), dram.true_joules(), exactly);
}

TEST_F(Counters, AResetIsALowerBoundAndNotAWrap) {
  auto& package = machine.add_package(0, {.watts = 20, .start_joules = 100'000});
  const auto m = joules::measure([&] {
    machine.run_for(0.25);
    package.reset_to_zero();
    machine.run_for(0.25);
  });
  EXPECT_EQ(m.quality(), Quality::incomplete);
  EXPECT_GT(m.joules(), 0);
  EXPECT_LE(m.joules(), package.true_joules());
  EXPECT_THAT(m.warnings(), Contains(HasSubstr("reset")));
}

TEST_F(Counters, AStoppedProcessThatMayHaveMissedAWrapSaysSo) {
  machine.add_package(0, {.watts = 20, .range_joules = 10});
  machine.start();
  const auto m = joules::measure([] {
    sleep_seconds(0.2);
    suspend_for(1.1);
  });
  EXPECT_EQ(m.quality(), Quality::incomplete);
  EXPECT_THAT(m.warnings(), ElementsAre(HasSubstr("hide a wrap")));
}

TEST_F(Counters, AFrozenCounterIsUnavailableAndNotZero) {
  machine.add_package(0, {.watts = 20}).freeze();
  const auto m = measure_for(machine, 0.05);
  EXPECT_TRUE(std::isnan(m.joules()));
  EXPECT_EQ(m.quality(), Quality::unavailable);
  EXPECT_THAT(m.warnings(), Contains(HasSubstr("package-0 unavailable: it is frozen")));
}

TEST_F(Counters, OneThatFreezesHalfwayIsALowerBound) {
  for (const bool thaws : {false, true}) {
    sim::Machine own;
    auto& package = own.add_package(0, {.watts = 20});
    const auto m = joules::measure([&] {
      own.run_for(0.45);
      package.freeze();
      own.run_for(1);
      package.freeze(!thaws);
      own.run_for(0.01);
    });
    EXPECT_EQ(m.quality(), Quality::incomplete) << m;
    EXPECT_THAT(m.warnings(), Contains(HasSubstr("frozen")));
  }
}

TEST_F(Counters, ASlowCounterShowsItsStep) {
  auto& package = machine.add_package(0, {.watts = 20, .step_seconds = 0.7});
  machine.start();
  const auto m = joules::measure([] { sleep_seconds(1.8); });
  EXPECT_NEAR(m.joules(), package.true_joules(), 20 * 0.7);
  EXPECT_GT(domain(m, "package-0").resolution_seconds(), 0.3);
  EXPECT_EQ(joules::measure([] { sleep_seconds(0.05); }).quality(), Quality::unresolved);
}

TEST_F(Counters, OneStepOfASlowCounterIsNotAMeasurement) {
  machine.add_package(0, {.watts = 20, .step_seconds = 1.2});
  machine.start();
  EXPECT_EQ(joules::measure([] { sleep_seconds(1.5); }).quality(), Quality::unresolved);
}

TEST_F(Counters, AnIntervalBelowTwoStepsIsUnresolved) {
  machine.add_package(0, {.watts = 20});
  joules::Meter meter;
  for (int pair = 0; pair < 1000; ++pair) {
    meter.start();
    meter.stop();
  }
  EXPECT_EQ(meter.result().quality(), Quality::unresolved);
  EXPECT_THAT(meter.result().warnings(), Contains(HasSubstr("shorter than two steps")));
}

TEST_F(Counters, BadContentLosesOnlyItsOwnDomain) {
  for (const char* content : {"", "\n", "abc\n", "-5\n", "12.5\n", "99999999999999999999999\n"}) {
    sim::Machine own;
    auto& package = own.add_package(0, {.watts = 20});
    own.write("sys/class/powercap/intel-rapl:0:0/name", "dram\n");
    own.write("sys/class/powercap/intel-rapl:0:0/energy_uj", content);
    const auto m = measure_for(own, 0.02);
    EXPECT_NEAR(m.joules(), package.true_joules(), exactly) << content;
    EXPECT_EQ(m.quality(), Quality::incomplete);
    EXPECT_EQ(domain(m, "dram-0").quality(), Quality::unavailable);
    EXPECT_THAT(domain(m, "dram-0").reason(), HasSubstr("energy_uj"));
  }
}

TEST_F(Counters, OneThatVanishesKeepsWhatItCounted) {
  auto& package = machine.add_package(0, {.watts = 20});
  auto& dram = machine.add_dram(0, {.watts = 5});
  const auto m = joules::measure([&] {
    machine.run_for(0.4);
    dram.freeze();
    std::filesystem::resize_file(dram.path(), 0);
    machine.run_for(0.05);
  });
  EXPECT_NEAR(domain(m, "package-0").joules(), package.true_joules(), exactly);
  EXPECT_EQ(domain(m, "dram-0").quality(), Quality::incomplete);
  EXPECT_LT(domain(m, "dram-0").joules(), dram.true_joules());
  EXPECT_EQ(m.quality(), Quality::incomplete);
}

TEST_F(Counters, AFailedFirstReadDoesNotLetEarlierEnergyIn) {
  const std::string file = "sys/class/powercap/intel-rapl:0/energy_uj";
  machine.write("sys/class/powercap/intel-rapl:0/name", "package-0\n");
  machine.write(file, "1000000\n");
  joules::measure([] {});
  machine.write(file, "");
  const auto m = joules::measure([&] {
    machine.write(file, "90000000\n");
    sleep_seconds(0.4);
    machine.write(file, "92000000\n");
  });
  EXPECT_EQ(m.quality(), Quality::incomplete);
  EXPECT_NEAR(m.joules(), 2, exactly);
}

TEST_F(Counters, UnreadableFilesLeaveTheOtherZones) {
  auto& package = machine.add_package(0, {.watts = 20});
  make_unreadable(machine.add_dram(0, {.watts = 5}).path());
  make_unreadable(path("sys/class/powercap/intel-rapl:0/max_energy_range_uj"));
  const AsOrdinaryUser user;
  const auto m = measure_for(machine, 0.02);
  EXPECT_NEAR(domain(m, "package-0").joules(), package.true_joules(), exactly);
  EXPECT_THAT(domain(m, "dram-0").reason(), HasSubstr("Permission denied"));
  EXPECT_EQ(m.quality(), Quality::incomplete);
}

TEST_F(Counters, AWrapAtAnUnknownRangeIsAGap) {
  auto& package = machine.add_package(0, {.watts = 20, .range_joules = 100, .start_joules = 95});
  machine.write("sys/class/powercap/intel-rapl:0/max_energy_range_uj", "abcdef");
  const auto m = measure_for(machine, 0.6);
  EXPECT_EQ(m.quality(), Quality::incomplete);
  EXPECT_LT(m.joules(), package.true_joules());
}

}  // namespace
}  // namespace test
