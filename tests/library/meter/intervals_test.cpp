// A meter's intervals.
#include <stdexcept>

#include "support/driven_time.hpp"

namespace test {
namespace {

class Meter : public InDrivenTime {
 protected:
  sim::Counter& package = machine.add_package(0, {.watts = 20});
};

TEST_F(Meter, IntervalsAddUpAndPausesDoNot) {
  joules::Meter meter;
  double inside_joules = 0;
  for (int round = 0; round < 3; ++round) {
    machine.run_for(0.02);
    inside_joules -= package.true_joules();
    meter.start();
    machine.run_for(0.02);
    inside_joules += package.true_joules();
    EXPECT_NEAR(meter.result().joules(), inside_joules, exactly);
    meter.stop();
  }
  EXPECT_NEAR(meter.result().joules(), inside_joules, exactly);
  EXPECT_THAT(meter.result().warnings(), IsEmpty());
}

TEST_F(Meter, OverlappingMetersAndCopiesEachSeeEverything) {
  joules::Meter outer;
  outer.start();
  const double inner_joules = measure_for(machine, 0.02).joules();
  const joules::Meter copy = outer;
  outer.stop();
  machine.run_for(0.02);
  EXPECT_NEAR(outer.result().joules(), inner_joules, exactly);
  EXPECT_NEAR(copy.result().joules(), package.true_joules(), exactly);
}

TEST_F(Meter, MisuseIsIgnoredWithAWarning) {
  joules::Meter meter;
  EXPECT_TRUE(std::isnan(meter.result().joules()));
  EXPECT_THAT(meter.result().warnings(), Contains(HasSubstr("never started")));
  meter.start();
  machine.run_for(0.02);
  meter.start();
  meter.stop();
  const double true_joules = package.true_joules();
  machine.run_for(0.02);
  meter.stop();
  EXPECT_NEAR(meter.result().joules(), true_joules, exactly);
  EXPECT_THAT(meter.result().warnings(), ElementsAre(HasSubstr("start()"), HasSubstr("stop()")));
}

TEST_F(Meter, AnExceptionPassesThroughAndLeavesNothingBehind) {
  EXPECT_THROW(joules::measure([] { throw std::domain_error("from the snippet"); }), std::domain_error);
  EXPECT_EQ(measure_for(machine, 0.02).quality(), Quality::measured);
}

TEST_F(Meter, SyncPutsQueuedWorkOnTheRightSideOfEachEdge) {
  std::vector<double> joules_after_sync;
  const auto finish_queued_work = [&] {
    machine.run_for(0.02);
    joules_after_sync.push_back(package.true_joules());
  };
  const auto m = joules::measure([] {}, {.sync = finish_queued_work});
  ASSERT_EQ(joules_after_sync.size(), 2);
  EXPECT_NEAR(m.joules(), joules_after_sync[1] - joules_after_sync[0], exactly);
}

TEST_F(Meter, ItsTimeIsThatOfTheClock) {
  const auto m = measure_for(machine, 60);
  EXPECT_NEAR(m.seconds(), 60, 1e-6);
  EXPECT_NEAR(m.joules(), 1200, exactly);
}

}  // namespace
}  // namespace test
