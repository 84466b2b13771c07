// Calls that are far shorter than a sample's period, and what a profile says where it cannot tell.
#include "fixture.hpp"
#include "sim/scene.hpp"
#include "sim/trace.hpp"

namespace test {
namespace {

constexpr unsigned trace_seeds = 4;

sim::Trace three_functions_in_short_calls(double mix_seconds) {
  return {.seconds = 12,
          .functions = 3,
          .threads = 1,
          .call_seconds = 40e-6,
          .mix_seconds = mix_seconds,
          .asleep_fraction = 0,
          .idle_watts = 6,
          .sample_seconds = 0.002,
          .counter_step_seconds = 0.001};
}

TEST(ShortCalls, AreToldApartWhereTheirMixChanges) {
  sim::Trace trace = three_functions_in_short_calls(0.4);
  for (trace.seed = 1; trace.seed <= trace_seeds; ++trace.seed) {
    const sim::Outcome outcome = sim::play(trace);
    EXPECT_LE(outcome.misplaced(), 0.04);
    EXPECT_GT(outcome.by_time().misplaced(), 0.1);
    for (const sim::FunctionOutcome& function : outcome.functions) EXPECT_TRUE(function.is_resolved);
  }
}

TEST(ShortCalls, InAMixThatNeverChangesAreTimeSharesWhoseIntervalsHold) {
  sim::Trace trace = three_functions_in_short_calls(INFINITY);
  for (trace.seed = 1; trace.seed <= trace_seeds; ++trace.seed) {
    const sim::Outcome outcome = sim::play(trace);
    EXPECT_NEAR(outcome.misplaced(), outcome.by_time().misplaced(), 0.002);
    for (const sim::FunctionOutcome& function : outcome.functions) {
      EXPECT_FALSE(function.is_resolved);
      EXPECT_TRUE(outcome.is_covered(function)) << function.joules << " J, truly " << function.true_joules;
    }
  }
}

TEST(ShortCalls, InOneMixBetweenLongPhasesOfOthersKeepTheirCommonPower) {
  sim::Trace trace = sim::interpreter_and_two_kernels();
  for (trace.seed = 1; trace.seed <= trace_seeds; ++trace.seed)
    EXPECT_LE(sim::play(trace).misplaced(), 0.02) << "seed " << trace.seed;
}

TEST(ShortCalls, OfARealProgramAreToldApartOnAServer) {
  const sim::SceneOutcome outcome = sim::play(sim::on_a_server(
      {.pattern = "calls", .call_seconds = 40e-6, .watts = {38, 6, 17}, .shows_other_processes = false}));
  EXPECT_LT(outcome.misplaced(), 0.5 * outcome.by_time().misplaced());
}

TEST(ShortCalls, OfARealProgramInOneMixBringTheAdvice) {
  const sim::SceneOutcome outcome = sim::play(sim::Scene{.pattern = "calls",
                                                         .seconds = 1.5,
                                                         .call_seconds = 40e-6,
                                                         .mix_seconds = INFINITY,
                                                         .shows_other_processes = false});
  ASSERT_EQ(outcome.functions.size(), 3U);
  for (const sim::FunctionOutcome& function : outcome.functions) EXPECT_FALSE(function.is_resolved);
  EXPECT_THAT(outcome.warnings, Contains(AllOf(HasSubstr("vary the input"), HasSubstr("joules::bench"))));
}

TEST(PowerLimit, PowersComeFromTheTimeBelowIt) {
  const sim::TraceOutcome outcome = sim::play(sim::large_server(450));
  ASSERT_GT(outcome.throttled, 0.1);
  EXPECT_LE(outcome.misplaced(), 0.5 * outcome.by_time().misplaced());
}

TEST(PowerLimit, ARunThatNeverLeavesItResolvesNothing) {
  const sim::TraceOutcome outcome = sim::play(sim::large_server(200));
  ASSERT_GT(outcome.throttled, 0.9);
  for (const sim::FunctionOutcome& function : outcome.functions) EXPECT_FALSE(function.is_resolved);
}

TEST(ProgramMargin, CoversASteadyNeighbour) {
  const sim::SceneOutcome outcome = sim::play(
      sim::Scene{.seconds = 2, .idle_watts = 10, .neighbour_watts = 60, .neighbour_off_seconds = 0});
  EXPECT_TRUE(outcome.program_is_covered())
      << outcome.program_joules() << " ± " << outcome.program_margin_joules << " J, truly "
      << outcome.true_joules();
}

TEST_F(Profiling, AProgramAloneHasANarrowMarginAndIsCalledAShare) {
  const Outcome alone = run_joules({"run", "--export-json", "-", program("sim-burn"), "30", "1"});
  const Json result = Json::parse(alone.out);
  EXPECT_GT(result["program_margin_joules"].number(), 0);
  EXPECT_LT(result["program_margin_joules"].number(), 0.2 * result["program_joules"].number());
  EXPECT_THAT(alone.err, testing::ContainsRegex("program [^\n]* ± [^\n]*, a share of measured energy"));
}

TEST_F(Profiling, ASavedProfileHasTheSameDoubt) {
  const Json first =
      profile({program("sim-phases"), "both", "2", "1", "0.00004", "inf", "0", "0", "1", "38", "6", "17"});
  const Json again = Json::parse(run_joules({"report", folder(), "--export-json", "-"}).out);
  EXPECT_EQ(again["program_margin_joules"].number(), first["program_margin_joules"].number());
  const Json rows = first["functions"]["app"];
  ASSERT_GE(rows.size(), 6U);
  for (std::size_t index = 0; index < rows.size(); ++index) {
    const Json row = again["functions"]["app"].at(index);
    EXPECT_EQ(row["margin_joules"].number(), rows.at(index)["margin_joules"].number());
    EXPECT_EQ(row["power_resolved"].boolean(), rows.at(index)["power_resolved"].boolean());
  }
}

sim::SceneOutcome play_short_threads(const char* pattern, double seconds, const char* sampler) {
  return sim::play(sim::Scene{.pattern = pattern,
                              .seconds = 2,
                              .call_seconds = seconds,
                              .watts = {38, 6, 17},
                              .idle_watts = 6,
                              .shows_other_processes = false,
                              .flags = {"--sampler", sampler}});
}

TEST_F(Profiling, WhatAThreadDoesBeforeItsFirstSampleIsInsideTheNextFunctionsInterval) {
  if (!is_perf_allowed()) SKIP_WITHOUT_PERF("perf_event_open is refused here");
  const sim::SceneOutcome requests = play_short_threads("requests", 0.004, "perf");
  EXPECT_NEAR(requests.billed(), 1, 0.15);
  EXPECT_TRUE(requests.is_covered(requests.functions.at(1)));
  EXPECT_THAT(requests.warnings, Contains(testing::ContainsRegex("-F [0-9]+ would see")));
}

TEST(ShortThreads, TheSignalSamplerBillsTasksToTheProgram) {
  EXPECT_NEAR(play_short_threads("tasks", 0.003, "signal").billed(), 1, 0.15);
}

}  // namespace
}  // namespace test
