// The power fit and the calibration. Live scenes get bounds that a loaded machine keeps: bench/ has the
// targets.
#include <cmath>
#include <ctime>

#include "attribute/power_fit.hpp"
#include "fixture.hpp"
#include "sim/scene.hpp"
#include "sim/trace.hpp"
#include "sim/workload.hpp"

namespace test {
namespace {

namespace attribute = joules::attribute;

struct Means {
  double misplaced_by_fit = 0;
  double misplaced_by_time = 0;
};

Means mean_over_seeds(sim::Trace trace) {
  constexpr unsigned seeds = 5;
  Means means;
  for (trace.seed = 1; trace.seed <= seeds; ++trace.seed) {
    const sim::Outcome outcome = sim::play(trace);
    means.misplaced_by_fit += outcome.misplaced() / seeds;
    means.misplaced_by_time += outcome.by_time().misplaced() / seeds;
  }
  return means;
}

TEST(Fit, TellsTwoHundredFunctionsApartInSixteenThreads) {
  const Means result = mean_over_seeds({});
  EXPECT_LE(result.misplaced_by_fit, 0.05);
  EXPECT_GT(result.misplaced_by_time, 0.15);
}

TEST(Fit, IsNoWorseThanSampleCountsWherePowerIsConcaveAndDrifts) {
  const Means result = mean_over_seeds({.asleep_fraction = 0.4, .exponent = 0.6, .drift = 0.2});
  EXPECT_LE(result.misplaced_by_fit, result.misplaced_by_time);
}

TEST(Fit, InventsNoDifference) { EXPECT_LE(mean_over_seeds({.power_ratio = 1}).misplaced_by_fit, 0.02); }

TEST(Fit, ARunTooLongToKeepIsStillFitted) {
  EXPECT_LE(sim::play(sim::Trace{.seconds = 400, .threads = 8}).misplaced(), 0.03);
}

TEST(Fit, ARareFunctionLeansOnTheMean) {
  attribute::BlockBuilder builder;
  attribute::PowerFit fit;
  for (std::uint32_t index = 0; index < 600; ++index) {
    attribute::Window window{.end_ns = 10'000'000,
                             .joules = (index % 2 == 0 ? 0.1 : 0.3) * (1 + 0.05 * std::sin(index)),
                             .activities = {{index % 2, 0.01}}};
    if (index == 300) {  // one sample, in a window that a glitch made ten times too large
      window.activities.push_back({2, 0.001});
      window.joules *= 10;
    }
    if (builder.add(window)) fit.add(builder.take());
  }
  const attribute::PowerWeights weights = fit.solve(std::vector<std::uint32_t>{0, 1, 2});
  EXPECT_NEAR(weights.watts_of(1) - weights.watts_of(0), 20, 1);
  EXPECT_NEAR(weights.watts_of(2), weights.mean_watts, 1);
}

TEST(Fit, TheUnfinishedLastStepOfASlowCounterChangesNoPower) {
  attribute::BlockBuilder builder;
  attribute::PowerFit fit;
  for (int index = 0; index < 30; ++index) {
    const double hungry_seconds = 0.5 + 0.2 * std::sin(index);
    const double counted_share = index == 29 ? 0.3 : 1;
    if (builder.add({.end_ns = 1'000'000'000,
                     .joules = counted_share * (10 + 20 * hungry_seconds),
                     .activities = {{0, 1 - hungry_seconds}, {1, hungry_seconds}}}))
      fit.add(builder.take());
  }
  const attribute::PowerWeights weights = fit.solve(std::vector<std::uint32_t>{0, 1});
  EXPECT_NEAR(weights.watts_of(1) - weights.watts_of(0), 20, 0.1);
}

TEST(Fit, AProfileIsAnEnergyProfileAndNotATimeProfile) {
  sim::Scene scene{.seconds = 2.5, .shared_leaf = true, .shows_other_processes = false};
  const sim::Outcome fitted = sim::play(scene);
  scene.flags = {"--attribution", "time"};
  EXPECT_LT(fitted.misplaced(), 0.05);
  EXPECT_GT(sim::play(scene).misplaced(), 0.15);
}

TEST(Fit, ASlowCounterWidensTheWindows) {
  const sim::Scene scene{
      .seconds = 4, .call_seconds = 0.06, .shows_other_processes = false, .counter_step_seconds = 0.1};
  EXPECT_LT(sim::play(scene).misplaced(), 0.15);
}

TEST_F(Profiling, TheBaselineIsTakenOffAndFunctionsHaveWattsAndAMargin) {
  const Json result = profile({"--baseline", "--filter", "leaf", target, "leaf", "1"});
  EXPECT_NEAR(result["ledger"]["idle"].number() / result["seconds"].number(), 5, 0.7);
  const Json leaf = result["functions"]["app"].named("leaf(double)");
  EXPECT_NEAR(leaf["self_joules"].number(), 20, 2);
  EXPECT_NEAR(leaf["watts"].number(), 20, 4);
  EXPECT_LT(leaf["margin_joules"].number(), 2);
}

using Calibration = Profiling;

TEST_F(Calibration, RecordsTheCurveThatTheEstimateThenUses) {
  machine.set_cpu({.threads = 1});
  Process calibrate({program("joules"), "calibrate", "--duration", "0", "--export-json", "-"});
  {
    // The machine draws 30 W for as long as the calibration keeps a CPU busy.
    const std::jthread physics([pid = calibrate.pid()](const std::stop_token& stop) {
      const sim::Workload workload;
      clockid_t clock = 0;
      ::clock_getcpuclockid(pid, &clock);
      timespec now{};
      for (std::int64_t declared_ns = 0; !stop.stop_requested() && ::clock_gettime(clock, &now) == 0;
           sleep_seconds(0.002)) {
        const std::int64_t cpu_ns = now.tv_sec * 1'000'000'000 + now.tv_nsec;
        workload.declare(30, cpu_ns - std::exchange(declared_ns, cpu_ns));
      }
    });
    outcome = calibrate.wait();
  }
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_NEAR(Json::parse(outcome.out)["idle_watts"].number(), 5, 1);

  machine.set_variable("JOULES_SOURCES", "estimate");
  const Json model = Json::parse(run_joules({"doctor", "--export-json", "-"}).out)["model"];
  EXPECT_EQ(model["basis"].string(), "calibration");
  ASSERT_GE(model["curve"].size(), 3);
  for (std::size_t point = 0; point < model["curve"].size(); ++point) {
    EXPECT_NEAR(model["curve"].at(point).at(1).number(), 5 + 30 * model["curve"].at(point).at(0).number(), 3);
  }
  EXPECT_THAT(run_joules({"calibrate"}).err, HasSubstr("no CPU counter"));
}

TEST_F(Calibration, AGuestGetsItsShareAndAnotherCpusFileIsNotUsedSilently) {
  const std::string file = machine.write(
      "etc/joules/calibration",
      "format = 1\ncpu = Host CPU\nthreads = 32\nwatts-at-load-0 = 40\nwatts-at-load-1 = 200\n");
  machine.set_cpu({.name = "Guest CPU", .threads = 4, .is_guest = true});
  machine.set_variable("JOULES_SOURCES", "estimate");
  EXPECT_THAT(run_joules({"run", "true"}).err, HasSubstr("is for another CPU"));
  machine.set_variable("JOULES_CALIBRATION", file);
  EXPECT_EQ(
      Json::parse(run_joules({"doctor", "--export-json", "-"}).out)["model"]["curve"].at(1).at(1).number(),
      25);

  for (const auto& [content, cause] : std::map<std::string, std::string>{
           {"format=2\n", "format is '2'"},
           {"format=1\nthreads=4\nwatts-at-load-0=lots\n", "line 3"},
           {"format=1\nthreads=4\nwatts-at-load-0=4\n", "from load 0 to load 1"}}) {
    machine.write("etc/joules/calibration", content);
    EXPECT_THAT(run_joules({"run", "true"}).err, HasSubstr(cause));
  }
}

}  // namespace
}  // namespace test
