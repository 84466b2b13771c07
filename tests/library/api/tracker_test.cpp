#include <cppJoules.h>

#include <cppjoules/cppjoules.hpp>
#include <cppjoules/ioutils.hpp>
#include <sstream>

#include "support/support.hpp"

namespace test {
namespace {

using testing::MatchesRegex;

class Tracker : public OnSimulatedMachine {
 protected:
  void SetUp() override { testing::internal::CaptureStderr(); }
  static std::string take_messages() {
    std::string messages = testing::internal::GetCapturedStderr();
    testing::internal::CaptureStderr();
    return messages;
  }
  void TearDown() override { testing::internal::GetCapturedStderr(); }

  void track(EnergyTracker& tracker, double seconds) {
    tracker.start();
    machine.run_for(seconds);
    tracker.stop();
  }

  static std::map<std::string, std::string> printed(EnergyTracker& tracker) {
    testing::internal::CaptureStdout();
    tracker.print_energy();
    std::istringstream lines(testing::internal::GetCapturedStdout());
    std::map<std::string, std::string> values;
    for (std::string name; lines >> name;) lines >> values[name];
    return values;
  }
};

TEST_F(Tracker, KeepsTheOriginalsFormAndUnits) {
  auto& package = machine.add_package(0, {.watts = 20});
  machine.add_dram(0, {.watts = 2});
  const auto gpu = machine.add_gpu(100);
  EnergyTracker tracker;
  track(tracker, 0.25);
  tracker.calculate_energy();
  tracker.save_csv(path("energy.csv"));
  EXPECT_THAT(read_text(path("energy.csv")),
              MatchesRegex("Time,dram-0,nvidia_gpu_0,package-0,\n[0-9]+\\.[0-9]+,[0-9]+,[0-9]+,[0-9]+,\n"));
  auto values = printed(tracker);
  EXPECT_NEAR(std::stod(values["package-0"]), package.true_joules() * 1e6, 2);
  EXPECT_NEAR(std::stod(values["nvidia_gpu_0"]), gpu.counter.true_joules() * 1e3, 2);
  EXPECT_GE(std::stod(values["Time"]), 0.25);
  EXPECT_EQ(take_messages(), "");
}

TEST_F(Tracker, PairsAddUpUntilCalculated) {
  auto& package = machine.add_package(0, {.watts = 20});
  std::vector<EnergyTracker> trackers(1);
  track(trackers[0], 0.02);
  trackers.resize(10);
  trackers[0].start();
  machine.run_for(0.02);
  trackers[0].end();
  trackers[0].calculate_energy();
  const double first_joules = package.true_joules();
  EXPECT_NEAR(std::stod(printed(trackers[0])["package-0"]), first_joules * 1e6, 3);
  track(trackers[0], 0.02);
  trackers[0].calculate_energy();
  EXPECT_NEAR(std::stod(printed(trackers[0])["package-0"]), (package.true_joules() - first_joules) * 1e6, 3);
}

TEST_F(Tracker, MisuseKeepsTheResultAndIsExplainedOnStderr) {
  machine.add_package(0, {.watts = 20});
  EnergyTracker tracker;
  EXPECT_EQ(printed(tracker)["Time"], "N/A");
  EXPECT_THAT(take_messages(), HasSubstr("calculate_energy() first"));
  track(tracker, 0.02);
  tracker.stop();
  EXPECT_THAT(take_messages(), HasSubstr("stop() ignored"));
  tracker.calculate_energy();
  const auto first = printed(tracker);
  tracker.calculate_energy();
  EXPECT_THAT(take_messages(), HasSubstr("calculate_energy() ignored"));
  EXPECT_EQ(printed(tracker), first);
  tracker.save_csv(path("missing/energy.csv"));
  EXPECT_THAT(take_messages(),
              testing::AllOf(HasSubstr("missing/energy.csv"), HasSubstr(first.at("package-0"))));
}

TEST_F(Tracker, WithoutCountersOneLineSaysThatItEstimates) {
  EnergyTracker tracker;
  for (int round = 0; round < 3; ++round) {
    track(tracker, 0.01);
    tracker.calculate_energy();
  }
  EXPECT_GT(std::stod(printed(tracker).at("estimated-cpu")), 0);
  EXPECT_THAT(take_messages(), MatchesRegex("joules: [^\n]*estimated[^\n]*\n"));
}

TEST_F(Tracker, ALowerBoundIsNotPassedOffAsTheValue) {
  auto& package = machine.add_package(0, {.watts = 20, .start_joules = 100'000});
  EnergyTracker tracker;
  track(tracker, 0.02);
  package.reset_to_zero();
  track(tracker, 0.02);
  tracker.calculate_energy();
  EXPECT_EQ(printed(tracker)["package-0"], "N/A");
}

TEST_F(Tracker, ABadSettingIsReportedAndNotThrown) {
  machine.set_variable("JOULES_TDP", "many");
  EnergyTracker tracker;
  track(tracker, 0.001);
  tracker.calculate_energy();
  EXPECT_EQ(printed(tracker)["Time"], "N/A");
  EXPECT_THAT(take_messages(), HasSubstr("JOULES_TDP"));
}

TEST_F(Tracker, ThreadsMayShareOne) {
  auto& package = machine.add_package(0, {.watts = 20});
  EnergyTracker tracker;
  const auto use = [&] {
    for (int round = 0; round < 500; ++round) {
      tracker.start();
      tracker.stop();
      tracker.calculate_energy();
    }
  };
  std::thread other(use);
  use();
  other.join();
  track(tracker, 0.02);
  tracker.calculate_energy();
  EXPECT_NEAR(std::stod(printed(tracker)["package-0"]), package.true_joules() * 1e6, 2);
}

// These come last, since they use up messages that are printed once in a process.
class ForkTracker : public OnSimulatedMachine {
 protected:
  void track(cppjoules::EnergyTracker& tracker, double seconds) {
    tracker.start();
    machine.run_for(seconds);
    tracker.stop();
  }
};

TEST_F(ForkTracker, KeepsTheForksUnitsAndNeverStartsAfresh) {
  auto& package = machine.add_package(0, {.watts = 20});
  const auto gpu = machine.add_gpu(100);
  cppjoules::EnergyTracker first;
  track(first, 0.125);
  EXPECT_GT(first.calculate_energy().energy.at("package-0"), 0);
  cppjoules::EnergyTracker tracker;
  tracker = first;
  track(tracker, 0.125);
  const auto [time, energy] = tracker.calculate_energy();
  EXPECT_NEAR(static_cast<double>(energy.at("package-0")), package.true_joules() * 1e6, 3);
  EXPECT_NEAR(static_cast<double>(energy.at("nvidia_gpu_0")), gpu.counter.true_joules() * 1e3, 3);
  EXPECT_THAT(time.count(), testing::AllOf(testing::Ge(250), testing::Lt(100'000)));

  testing::internal::CaptureStdout();
  cppjoules::io::dumpToConsole(tracker);
  EXPECT_EQ(testing::internal::GetCapturedStdout(),
            "Time " + std::to_string(time.count()) + " ms \nnvidia_gpu_0 " +
                std::to_string(energy.at("nvidia_gpu_0")) + "\npackage-0 " +
                std::to_string(energy.at("package-0")) + "\n");
}

TEST_F(ForkTracker, KnowsItsCapabilitiesBeforeItStarts) {
  machine.add_package(0, {.watts = 20});
  machine.add_dram(0, {.watts = 2});
  EXPECT_EQ(cppjoules::EnergyTracker().getCapabilities(), cppjoules::CPU_PROFILE | cppjoules::RAM_PROFILE);
}

TEST_F(ForkTracker, NeitherAnEstimateNorAnUnreadableCounterIsACapability) {
  make_unreadable(machine.add_package(0, {.watts = 20}).path());
  make_unreadable(machine.add_dram(0, {.watts = 2}).path());
  machine.add_gpu(100);
  const AsOrdinaryUser user;
  cppjoules::EnergyTracker tracker;
  EXPECT_EQ(tracker.getCapabilities(), cppjoules::GPU_PROFILE);
  track(tracker, 0.01);
  EXPECT_THAT(tracker.calculate_energy().energy,
              testing::ElementsAre(testing::Key("estimated-cpu"), testing::Key("nvidia_gpu_0")));
}

TEST_F(ForkTracker, GivesNoNumberRatherThanAWrongOne) {
  auto& package = machine.add_package(0, {.watts = 20, .start_joules = 100'000});
  cppjoules::EnergyTracker tracker;
  EXPECT_TRUE(tracker.calculate_energy().energy.empty());
  track(tracker, 0.02);
  package.reset_to_zero();
  tracker.start();
  machine.run_for(0.02);
  EXPECT_TRUE(tracker.calculate_energy().energy.empty());
  tracker.stop();
  EXPECT_FALSE(tracker.calculate_energy().energy.contains("package-0"));
}

TEST_F(ForkTracker, ABadSettingIsNotThrown) {
  machine.set_variable("JOULES_TDP", "-1");
  cppjoules::EnergyTracker tracker;
  track(tracker, 0.001);
  EXPECT_EQ(tracker.getCapabilities(), cppjoules::NONE);
  EXPECT_TRUE(tracker.calculate_energy().energy.empty());
}

}  // namespace
}  // namespace test
