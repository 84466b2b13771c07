// joules profile --gpu-kernels and joules selftest, on the stand-ins for CUDA's driver and CUPTI.
#include <deque>

#include "fixture.hpp"
#include "sim/gpu_trace.hpp"

namespace test {
namespace {

using testing::ContainsRegex;

class GpuKernels : public Profiling {
 protected:
  void SetUp() override {
    if (!exists(cuda))
      GTEST_SKIP() << "the stand-in driver needs NVIDIA's headers: run scripts/setup-vendor-headers";
    machine.add_package(0, {.watts = 5});
    machine.hide_other_processes();
  }
  void start_with_gpus(int count, const sim::CardSpec& card = sim::turing) {
    for (int gpu = 0; gpu < count; ++gpu) machine.add_cuda_gpu(card);
    machine.start();
  }
  Json trace(const Arguments& arguments) { return profile(Arguments{"--gpu-kernels", cuda} + arguments); }

  static void expect_rows_add_up(const Json& result) {
    double joules = 0;
    for (std::size_t row = 0; row < result["gpu_kernels"].size(); ++row)
      joules += result["gpu_kernels"].at(row)["joules"].number();
    EXPECT_NEAR(joules, result["ledger"]["gpu"].number(), 1e-6);
  }
  static void expect_power(const Json& row, double watts) {
    EXPECT_NEAR(row["joules"].number(), watts * row["seconds"].number(), row["margin_joules"].number());
  }

  const std::string cuda = program("sim-cuda");
};

TEST_F(GpuKernels, AChangingMixGetsItsPowersUnderItsLaunchers) {
  const sim::LiveGpuOutcome live = sim::play_live({{.seconds = 4, .mix_seconds = 0.3}});
  EXPECT_GT(live.by_time().misplaced(), 0.15);
  EXPECT_LT(live.misplaced(), 0.04);
  EXPECT_NEAR(live.share_under_launcher, 1, 1e-6);
}

TEST_F(GpuKernels, CopiesGraphsThreadsAndASecondGpuAreAllThere) {
  start_with_gpus(2);
  const Json result = trace({"tour"});
  EXPECT_EQ(outcome.out, "toured\n");
  EXPECT_THAT(outcome.err, ContainsRegex(" 8 +800.0 ms +[0-9.]+ W +heavy"));
  EXPECT_THAT(outcome.err, Not(HasSubstr("CUPTI")));
  expect_rows_add_up(result);
  const Json rows = result["gpu_kernels"];
  // CUDA numbers the two GPUs the other way round from NVML, so by number this would get the other's power.
  EXPECT_NEAR(rows.named("heavy")["watts"].number(), 380, 50);
  expect_power(rows.named("heavy"), 380);
  EXPECT_EQ(rows.named("void medium<double>(double*)")["launches"].number(), 200);
  EXPECT_NEAR(rows.named("[memcpy HtoD]")["seconds"].number(), 0.05, 1e-6);
  EXPECT_NEAR(rows.named("[memset]")["seconds"].number(), 0.02, 1e-6);
  EXPECT_NEAR(rows.named("[gpu idle]")["watts"].number(), 60, 10);

  const double gpu_joules = result["ledger"]["gpu"].number();
  const Rows stacks = call_trees("gpu");
  EXPECT_NEAR(sum(methods("gpu")), gpu_joules, 1e-4);
  EXPECT_NEAR(sum(stacks), gpu_joules, 1e-4);
  EXPECT_NEAR(sum(stacks, "main;app::tour();app::replay(CUgraphExec_st*);void medium"),
              rows.named("void medium<double>(double*)")["joules"].number(), 1e-4);
  EXPECT_GT(sum(stacks, "main;app::tour();app::upload();[memcpy HtoD]"), 0);
  EXPECT_NEAR(sum(stacks, "app::elsewhere();heavy"), rows.named("heavy")["joules"].number(), 1e-4);
  EXPECT_NEAR(sum(stacks, "step<1>") / sum(stacks, "step<0>"), 3, 0.3);

  ASSERT_EQ(run_joules({"report", folder(), "--export-json", path("again.json")}).status, 0);
  EXPECT_THAT(rows.lost_in(Json::load(path("again.json"))["gpu_kernels"]), IsEmpty());
  EXPECT_THAT(run_joules({"report", folder(), "--scope", "gpu", "--by", "line"}).out,
              HasSubstr("step<1>(0, 0.003);"));
}

TEST_F(GpuKernels, AProgramThatDiesKeepsItsKernelsUpToTheLastSecond) {
  start_with_gpus(2);
  // The two die at once on one GPU, with half a second of kernels still queued.
  const Json result =
      profile({"--gpu-kernels", "sh", "-c",
               R"("$0" steady 1.5 abort & "$0" steady 1.5 _exit; s=$?; wait; exit $s)", cuda});
  EXPECT_EQ(outcome.status, 3);
  EXPECT_NEAR(result["gpu_kernels"].named("heavy")["seconds"].number(), 2 * 1.25, 2 * 0.26);
  EXPECT_THAT(result["warning_codes"].strings(), Contains("unrecorded_gpu_launches"));
  expect_rows_add_up(result);
}

TEST_F(GpuKernels, WithoutCuptiTheProgramRunsAndTheProfileSaysWhy) {
  start_with_gpus(1);
  for (const auto& [variable, value, reason] :
       {std::tuple("SIM_CUPTI", "taken", "CUPTI is taken by another tool"),
        {"JOULES_CUPTI", "/nowhere/libcupti.so", "CUPTI was not found"},
        {"CUDA_INJECTION64_PATH", "/nowhere/nsight.so", "names another tool's"}}) {
    machine.set_variable(variable, value);
    const Json result = trace({"steady", "0.2", "sync"});
    machine.set_variable(variable, std::nullopt);
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.err, HasSubstr(reason));
    EXPECT_THAT(result["warning_codes"].strings(), Contains("no_gpu_kernels"));
    EXPECT_GT(result["gpu_kernels"].named("[gpu unexplained]")["joules"].number(), 0);
    expect_rows_add_up(result);
  }
  profile({"--gpu-kernels", "true"});
  EXPECT_THAT(outcome.err, HasSubstr("no process started CUDA"));
  EXPECT_THAT(run_joules({"report", folder(), "--scope", "gpu"}).err, HasSubstr("this profile has none"));
  EXPECT_THAT(run_joules({"profile", "--gpu-kernels", "--pid", std::to_string(::getpid())}).err,
              HasSubstr("cannot be used with --pid"));
}

TEST_F(GpuKernels, AGpuWithoutASensorKeepsItsKernelsTimes) {
  start_with_gpus(1);
  machine.set_variable("JOULES_SOURCES", "powercap");
  const Json result = trace({"steady", "0.2", "sync"});
  EXPECT_THAT(result["warning_codes"].strings(), Contains("unmetered_gpu_kernels"));
  EXPECT_EQ(result["gpu_kernels"].named("heavy")["launches"].number(), 50);
  EXPECT_TRUE(result["gpu_kernels"].named("heavy")["joules"].is_null());
}

TEST_F(GpuKernels, TooManyStacksAreSampledAndEveryKernelKept) {
  start_with_gpus(1);
  const Json result = trace({"flood", "300000", "30", "30"});
  EXPECT_EQ(result["gpu_kernels"].named("light(float*)")["launches"].number(), 300'000);
  EXPECT_THAT(result["warning_codes"].strings(), Contains("sampled_gpu_stacks"));
  EXPECT_NEAR(sum(call_trees("gpu"), "app::descend"), methods("gpu").at("light(float*)"), 1e-4);
}

TEST_F(GpuKernels, OldReturnAddressesInAFramesPaddingMisleadNoStack) {
  start_with_gpus(1);
  trace({"layers"});
  const Rows stacks = call_trees("gpu");
  for (const char* layer : {"layer<2", "layer<4", "layer<6", "layer<8"})
    EXPECT_NEAR(sum(stacks, layer) / sum(stacks, "light"), 0.25, 0.03) << layer;
}

TEST_F(GpuKernels, APlainProfileSuggestsTheFlagOnlyIfTheGpuWorked) {
  start_with_gpus(1);
  EXPECT_THAT(profile({"sleep", "0.3"})["warning_codes"].strings(), Not(Contains("busy_gpu")));
  profile({cuda, "steady", "0.4", "sync"});
  EXPECT_THAT(outcome.err, HasSubstr("profile with --gpu-kernels"));
}

// To each rank alone, the other's kernel is unexplained. Its CUPTI also keeps to the clock of the calendar.
TEST_F(GpuKernels, RanksThatTakeTurnsOnOneGpuAreDividedTogether) {
  start_with_gpus(1);
  machine.set_variable("SIM_CUPTI", "old-clock");
  std::deque<Process> ranks;
  for (const char* script :
       {R"(sleep 0.3; "$0" steady 0.8 sync; sleep 1.2)", R"(sleep 1.3; "$0" steady 0.8 sync)"}) {
    ranks.emplace_back(Arguments{"env", "OMPI_COMM_WORLD_SIZE=2",
                                 "OMPI_COMM_WORLD_RANK=" + std::to_string(ranks.size()), "PMIX_NAMESPACE=job",
                                 program("joules"), "profile", "--gpu-kernels", "-q", "-o", path("results"),
                                 "sh", "-c", script, cuda});
  }
  for (Process& rank : ranks) ASSERT_EQ(rank.wait().status, 0);
  const Outcome merged =
      run_joules({"report", path("results"), "--export-json", path("job.json"), "-o", path("job.html")});
  ASSERT_EQ(merged.status, 0) << merged.err;
  const Json job = Json::load(path("job.json"));
  expect_rows_add_up(job);
  const Json heavy = job["gpu_kernels"].named("heavy");
  EXPECT_EQ(heavy["launches"].number(), 400);
  EXPECT_NEAR(heavy["watts"].number(), 380, 30);
  EXPECT_THAT(job["warning_codes"].strings(), Not(Contains("unexplained_gpu_energy")));
}

class GpuSelftest : public OnSimulatedMachine {};

TEST_F(GpuSelftest, FindsABlindPowerReadingBesideAWholeCounterWithoutACpuCounter) {
  if (!exists(program("sim-cuda"))) GTEST_SKIP() << "the stand-in driver needs NVIDIA's headers";
  machine.set_cpu({});
  machine.add_cuda_gpu({.step_seconds = 0.101, .gauge_seconds = 0.025, .noise = 0.003}, "Planted H100");
  machine.start();
  const Outcome outcome = run_joules({"selftest", "--duration", "5s", "--export-json", path("test.json")});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, ContainsRegex("square load +[0-9.]+ % +it sees each step whole"));
  EXPECT_THAT(outcome.out, ContainsRegex("reading's swing +[0-9.]+ % +it sees only a part"));
  const Json result = Json::load(path("test.json"));
  EXPECT_TRUE(result["step_seconds"].is_null());
  const Json gpu = result["gpu"];
  EXPECT_EQ(gpu["model"].string(), "Planted H100");
  EXPECT_NEAR(gpu["step_seconds"].number(), 0.101, 0.004);
  EXPECT_NEAR(gpu["idle_watts"].number(), 60, 5);
  EXPECT_NEAR(gpu["polling_change"].number(), 0, 0.1);
  EXPECT_NEAR(gpu["loads"].named("square")["counter_watts"].number(), 180, 20);
  EXPECT_GT(gpu["loads"].named("square")["readings"].size(), 20U);
  EXPECT_NEAR(gpu["kernels"].named("memory")["watts"].number(), 190, 15);
  EXPECT_LT(gpu["mixes"].at(0)["misplaced"].number(), 0.06);
  EXPECT_NEAR(gpu["mixes"].at(0)["misplaced_by_time"].number(), 0.19, 0.04);
}

}  // namespace
}  // namespace test
