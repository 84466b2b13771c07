// bench from C, and the adapter for Google Benchmark, in real time.
#include "support/json.hpp"
#include "support/process.hpp"
#include "support/support.hpp"

extern "C" const char* first_failure_of_c_bench(double watts);

namespace test {
namespace {

using Bench = OnSimulatedMachine;

TEST_F(Bench, ItWorksFromC) {
  machine.add_package(0, {.watts = 20});
  machine.start();
  EXPECT_STREQ(first_failure_of_c_bench(20), nullptr);
}

class GoogleBenchmark : public OnSimulatedMachine {
 protected:
  Json results(const std::string& filter) {
    machine.start();
    outcome =
        run({program("sim-gbench"), "--benchmark_filter=" + filter, "--benchmark_out=" + path("out.json")});
    return Json::load(path("out.json"));
  }

  Outcome outcome;
};

TEST_F(GoogleBenchmark, JoulesPerIterationHoldWithAnyNumberOfWorkersAndLeaveOutSetupAndPauses) {
  machine.add_package(0, {.watts = 0.01});
  const Json json = results("one_line|costly");
  EXPECT_EQ(json["context"]["energy"].string(), "package-0 (powercap)");
  ASSERT_EQ(json["benchmarks"].size(), 4);
  for (std::size_t index = 0; index < 4; ++index) {
    const Json result = json["benchmarks"].at(index);
    EXPECT_NEAR(result["J/iter"].number(), 1e-3, 0.05e-3) << result["name"].string();
  }
  const Json single = json["benchmarks"].at(0);
  const double watts = single["J/iter"].number() / (single["real_time"].number() * 1e-9);
  EXPECT_NEAR(single["W"].number(), watts, 0.05 * watts);
  EXPECT_THAT(outcome.out, testing::AllOf(HasSubstr(" J/iter="), HasSubstr(" W=")));
}

TEST_F(GoogleBenchmark, AnythingLessThanMeasuredSaysSo) {
  EXPECT_GT(results("too_short")["benchmarks"].at(0)["J/iter"].number(), 0);
  EXPECT_THAT(outcome.out, HasSubstr("estimated=1"));

  machine.add_gpu(100);
  results("too_short");
  EXPECT_THAT(outcome.out, HasSubstr("energy unresolved"));
  const Outcome csv =
      run({program("sim-gbench"), "--benchmark_filter=costly_pause|too_short", "--benchmark_format=csv"});
  EXPECT_EQ(csv.status, 0) << csv.err;
  EXPECT_THAT(csv.out, HasSubstr("energy unresolved"));

  machine.set_variable("JOULES_TDP", "plenty");
  EXPECT_THAT(results("too_short")["benchmarks"].at(0)["error_message"].string(), HasSubstr("JOULES_TDP"));
}

}  // namespace
}  // namespace test
