// The simulated processor, against the published measurements that it follows.
#include "sim/processor.hpp"

#include "support/support.hpp"

namespace test {
namespace {

// One second in which each thread would add `thread_watts` on a core of its own.
double settled_watts(const sim::Processor& processor, double idle_watts, int threads, double thread_watts) {
  constexpr double step_seconds = 0.001;
  const sim::Demand demand{step_seconds, threads * step_seconds, threads * thread_watts * step_seconds};
  sim::Physics physics(processor);
  sim::Supply supply;
  for (int step = 0; step < 1000; ++step) supply = physics.step(demand, idle_watts);
  return supply.true_joules(demand, demand.cpu_seconds, demand.joules) / step_seconds;
}

TEST(SimulatedProcessor, DrawsWhatAnEpyc7502DoesInABusyWait) {
  const sim::Processor epyc{.wake_watts = 35, .cores = 64, .sibling_share = 0.56};
  EXPECT_NEAR(settled_watts(epyc, 77, 4, 1.07), 116.0, 1);
  EXPECT_NEAR(settled_watts(epyc, 77, 64, 1.07), 180.4, 1);
  EXPECT_NEAR(settled_watts(epyc, 77, 128, 1.07), 219.0, 1);
}

TEST(SimulatedProcessor, KeepsItsPowerLimit) {
  const sim::Processor limited{.limit_watts = 137, .limit_seconds = 0.1};
  EXPECT_NEAR(settled_watts(limited, 45, 2, 21), 87, 1e-6);
  EXPECT_NEAR(settled_watts(limited, 45, 20, 21), 137, 1e-6);
}

}  // namespace
}  // namespace test
