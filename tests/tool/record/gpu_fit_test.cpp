// The division of a GPU's energy, on kernels and steps that are made up in memory.
#include <cstring>

#include "profile/gpu_profile.hpp"
#include "record/gpu/kernel_collector.hpp"
#include "record/gpu/step_finder.hpp"
#include "sim/gpu_trace.hpp"
#include "support/support.hpp"

namespace test {
namespace {

using joules::attribute::GpuActivity;
using joules::attribute::GpuWindow;
using joules::attribute::KernelBinner;
using joules::attribute::SensorStep;

constexpr std::int64_t ms = 1'000'000;

void expect_intervals_hold(const sim::GpuOutcome& outcome, bool is_resolved) {
  ASSERT_EQ(outcome.functions.size(), 3U);
  for (const sim::FunctionOutcome& kernel : outcome.functions) {
    EXPECT_NEAR(kernel.joules, kernel.true_joules, kernel.margin_joules);
    EXPECT_EQ(kernel.is_resolved, is_resolved);
  }
}

TEST(GpuFit, AChangingMixIsResolvedWhateverTheSensorSees) {
  for (const sim::CardSpec& card : {sim::turing, sim::a100}) {
    const sim::GpuOutcome outcome = sim::play_in_memory({.card = card});
    EXPECT_GT(outcome.by_time().misplaced(), 0.15);
    EXPECT_LT(outcome.misplaced(), 0.02);
    expect_intervals_hold(outcome, true);
    EXPECT_THAT(outcome.warning_codes, IsEmpty());
  }
}

TEST(GpuFit, OverlappingStreamsShareWhetherTheirPowersAddOrNot) {
  for (const double additivity : {0.0, 1.0}) {
    const sim::GpuOutcome outcome =
        sim::play_in_memory({{.streams = 2, .idle_share = 0.3}, {.additivity = additivity}});
    EXPECT_LT(outcome.misplaced(), 0.02);
    expect_intervals_hold(outcome, true);
  }
}

// The windows' edges make a loop's mix seem to vary, and a blind sensor beats with it.
TEST(GpuFit, NoLoopIsTakenForResolved) {
  for (const sim::CardSpec& card : {sim::turing, sim::a100}) {
    for (const double seconds : {0.001, 0.0035, 0.011, 0.024, 0.0335, 0.05}) {
      SCOPED_TRACE(std::to_string(seconds) + " s, " + std::to_string(card.gauge_seconds));
      const sim::GpuOutcome outcome = sim::play_in_memory(
          {{.shortest_seconds = seconds, .longest_seconds = seconds, .mix_seconds = 0}, card});
      expect_intervals_hold(outcome, false);
      EXPECT_THAT(outcome.warning_codes, Contains("unresolved_gpu_power"));
      EXPECT_LT(outcome.unexplained_joules, 0.02 * outcome.gpu_joules);
    }
  }
}

TEST(GpuFit, ACounterThatKeepsStepWithTheLoadIsFoundOut) {
  const sim::GpuOutcome outcome = sim::play_in_memory({{.watts = {300},
                                                        .seconds = 4,
                                                        .shortest_seconds = 0.0508,
                                                        .longest_seconds = 0.0508,
                                                        .mix_seconds = 0,
                                                        .idle_share = 0.5},
                                                       sim::a100});
  const sim::FunctionOutcome& kernel = outcome.functions.at(0);
  ASSERT_GT(std::abs(kernel.joules / kernel.true_joules - 1), 0.1);
  EXPECT_NEAR(kernel.joules, kernel.true_joules, kernel.margin_joules);
  EXPECT_THAT(outcome.warning_codes, Contains("blind_gpu_sensor"));
}

TEST(GpuFit, ANeighboursEnergyIsNoKernels) {
  const sim::GpuOutcome outcome = sim::play_in_memory({.neighbour_watts = 150});
  EXPECT_NEAR(outcome.unexplained_joules, outcome.neighbour_joules, 0.15 * outcome.neighbour_joules);
  EXPECT_NEAR(outcome.billed(), 1, 0.03);
  EXPECT_THAT(outcome.warning_codes, Contains("unexplained_gpu_energy"));
}

TEST(GpuFit, ASlowStartDoesNotLowerThePowerAtRest) {
  const sim::GpuOutcome outcome =
      sim::play_in_memory({.mix = {.idle_share = 0.6}, .seconds_without_context = 5});
  EXPECT_NEAR(outcome.billed(), 1, 0.02);
  EXPECT_LT(outcome.unexplained_joules, 0.01 * outcome.gpu_joules);
}

TEST(GpuFit, ALoneKernelThatIsShorterThanAStepIsUnresolved) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    const sim::GpuOutcome outcome =
        sim::play_in_memory({{.watts = {300}, .seconds = 0.001, .seed = seed}, sim::a100});
    const sim::FunctionOutcome& kernel = outcome.functions.at(0);
    EXPECT_FALSE(kernel.is_resolved) << seed;
    EXPECT_NEAR(kernel.joules, kernel.true_joules, kernel.margin_joules) << seed;
  }
}

TEST(KernelBinner, KernelsThatOverlapShareTheirTime) {
  KernelBinner binner;
  binner.add({60 * ms, 130 * ms, 1});
  binner.add({20 * ms, 80 * ms, 0});
  const GpuWindow window = binner.close({0, 100 * ms, 1});
  ASSERT_EQ(window.activities.size(), 4U);
  const auto expect = [](const GpuActivity& activity, unsigned launches, double run, double shared,
                         double seen) {
    EXPECT_EQ(activity.launches, launches);
    EXPECT_NEAR(activity.run_seconds, run, 1e-8);
    EXPECT_NEAR(activity.shared_seconds, shared, 1e-8);
    EXPECT_NEAR(activity.seen_seconds, seen, 1e-8);
  };
  expect(window.activities[0], 1, 0.04, 0.04, 0);
  expect(window.activities[1], 0, 0.02, 0.01, 0.01);
  expect(window.activities[2], 1, 0.02, 0.02, 0.08);
  expect(window.activities[3], 0, 0.02, 0.01, 0.01);

  binner.add({50 * ms, 90 * ms, 2});
  const GpuWindow next = binner.close({100 * ms, 200 * ms, 1});
  expect(next.activities.at(0), 0, 0.03, 0.03, 0);
  expect(next.activities.at(1), 1, 0.04, 0, 0);
  EXPECT_NEAR(binner.late_seconds(), 0.04, 1e-9);
}

TEST(StepFinder, FindsEachStepInAFewReadingsAndSkipsOneThatItSleptThrough) {
  const auto joules_at = [](std::int64_t ns) {
    return std::floor(static_cast<double>(ns + 30 * ms) / (101 * ms));
  };
  joules::record::StepFinder finder(0, joules_at(0), false);
  std::vector<SensorStep> steps;
  int readings = 0;
  for (; steps.size() < 20; ++readings) {
    const std::int64_t now_ns =
        finder.due_ns() + (steps.size() == 10 && finder.due_ns() < 1075 * ms ? 60 * ms : 0);
    if (const auto step = finder.add(now_ns, joules_at(now_ns))) steps.push_back(*step);
  }
  EXPECT_LT(readings, 7 * 21);
  for (const SensorStep& step : steps)
    EXPECT_NEAR(static_cast<double>(step.end_ns - step.start_ns), step.joules * 101 * ms, 4.1 * ms);
  EXPECT_EQ(steps[10].joules, 2);
}

TEST(GpuProfile, ALongRunKeepsEveryJouleAndLaunchInBoundedMemory) {
  joules::profile::GpuProfile gpu{.pools = {{}}};
  GpuWindow window{.joules = 20};
  for (std::uint32_t site = 0; site < 200; ++site) window.activities.push_back({site, false, 1});
  for (int step = 0; step < 6000; ++step) {
    window.start_ns = std::exchange(window.end_ns, window.end_ns + 100 * ms);
    gpu.pools[0].windows.push_back(window);
    if (step % 100 == 99) gpu.bound_windows();
  }
  EXPECT_LE(size_of(gpu.pools), 500'000U);
  GpuWindow all;
  for (const GpuWindow& each : gpu.pools[0].windows) all.extend(each);
  EXPECT_EQ(all.joules, 120'000);
  EXPECT_EQ(all.activities.at(199).launches, 6000U);
}

class Collecting : public testing::Test {
 protected:
  Collecting() { collector.start(0); }
  void hear(std::vector<joules::sample::CudaEvent> events) { collector.add(0, events, 0); }

  joules::record::KernelCollector collector{{"GPU-a", "GPU-b"}};
};

TEST_F(Collecting, AStepWaitsForALongKernelAndAKernelForItsGpusName) {
  using namespace joules::sample;
  hear({CudaName{7, "long"}, CudaProgress{.complete_until_ns = 10 * ms, .launches = 1}});
  collector.add(1, {0, 100 * ms, 30});
  collector.close_steps(60'000 * ms, false);
  EXPECT_THAT(collector.take().windows, IsEmpty());

  hear({CudaWork{10 * ms, 60'000 * ms, 7}, CudaDevice{0, true, "GPU-b"}, CudaDevice{0, false, "GPU-a"},
        CudaEnd{}});
  collector.close_steps(60'000 * ms, false);
  const joules::record::KernelDelivery delivery = collector.take();
  ASSERT_EQ(delivery.windows.size(), 1U);
  EXPECT_NEAR(delivery.windows[0].second.busy_seconds(), 0.09, 1e-6);
  EXPECT_EQ(*delivery.sites.at(0).symbol, "long");
}

TEST(CudaDecoder, TakesMessagesInAnyPiecesAndRefusesNonsense) {
  using namespace joules::sample;
  const struct {
    tracer_header header{TRACER_WORK, sizeof(tracer_work)};
    tracer_work work{5, 9};
  } message;
  std::string bytes(sizeof message, '\0');
  std::memcpy(bytes.data(), &message, sizeof message);
  CudaDecoder decoder(1);
  std::vector<CudaEvent> events;
  for (const char byte : bytes + bytes) ASSERT_TRUE(decoder.decode({&byte, 1}, events));
  ASSERT_EQ(events.size(), 2U);
  EXPECT_EQ(std::get<CudaWork>(events[1]).end_ns, 9);
  EXPECT_FALSE(decoder.decode(std::string(8, '\xff'), events));
  EXPECT_TRUE(std::holds_alternative<CudaFailure>(events.back()));
}

}  // namespace
}  // namespace test
