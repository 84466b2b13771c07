// The command finds its kernels beside itself, so a copy of it can be given kernels of planted power.
#include "fixture.hpp"

namespace test {
namespace {

using testing::ContainsRegex;

class Selftest : public OnSimulatedMachine {
 protected:
  void start_machine() {
    machine.add_package(0, {.watts = 12, .step_seconds = 0.002});
    machine.set_processor({.wake_watts = 20});
    machine.hide_other_processes();
    machine.start();
  }

  std::string copy_of_the_tool() {
    namespace fs = std::filesystem;
    const fs::path built = fs::path(program("joules")).parent_path().parent_path();
    const fs::path copy = path("tree");
    fs::create_directories(copy / "bin");
    fs::create_directories(copy / OWN_FILES);
    fs::copy(program("joules"), copy / "bin");
    fs::copy(built / OWN_FILES, copy / OWN_FILES);
    fs::remove(kernels());
    return copy / "bin/joules";
  }
  std::string kernels() const { return path("tree/" OWN_FILES "/joules-kernels"); }
};

TEST_F(Selftest, FindsTheMachineAndHowWellItsEnergyIsDivided) {
  start_machine();
  const std::string tool = copy_of_the_tool();
  std::filesystem::copy(program("sim-kernels"), kernels());
  // A stall of the real computer spoils so short a measurement, which then says that its two rounds differ.
  Outcome outcome;
  for (int tries = 0; tries < 4; ++tries) {
    outcome = run({tool, "selftest", "--duration", "10s", "--export-json", path("test.json")});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    if (Json::load(path("test.json"))["truth_error"].number() < 0.01) break;
  }
  EXPECT_THAT(outcome.out, ContainsRegex("calls of +by Joules +by time shares"));

  const Json result = Json::load(path("test.json"));
  EXPECT_EQ(result["kind"].string(), "selftest");
  EXPECT_EQ(result["context"]["host"].string(), "");
  EXPECT_NEAR(result["step_seconds"].number(), 0.002, 0.0005);
  EXPECT_NEAR(result["idle_watts"].number(), 12, 1);
  EXPECT_NEAR(result["kernels"].named("vector")["watts"].number(), 12 + 20 + 38, 10);
  EXPECT_NEAR(result["kernels"].named("scalar")["watts"].number(), 12 + 20 + 6, 6);
  ASSERT_EQ(result["mixes"].size(), 4U);
  const Json long_calls = result["mixes"].at(0);
  EXPECT_NEAR(long_calls["misplaced_by_time"].number(), 0.11, 0.04);
  EXPECT_LT(long_calls["misplaced"].number(), 0.05);
}

// The real kernels draw nothing on a simulated machine.
TEST_F(Selftest, SaysWhenTheKernelsDifferTooLittle) {
  start_machine();
  const Outcome outcome = run_joules({"selftest", "--duration", "5s"});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr("The kernels differ too little to tell"));
  EXPECT_THAT(outcome.out, Not(HasSubstr("by Joules")));
}

TEST_F(Selftest, RefusesAnEstimateAndABadDuration) {
  machine.set_cpu({});
  const Outcome outcome = run_joules({"selftest", "--export-json", path("test.json")});
  EXPECT_EQ(outcome.status, 125);
  EXPECT_THAT(outcome.err, HasSubstr("no CPU counter can be read"));
  EXPECT_FALSE(exists(path("test.json")));
  EXPECT_THAT(run_joules({"selftest", "--duration", "1s"}).err, HasSubstr("from 5s to 60min"));
}

TEST_F(Selftest, NamesItsKernelsIfTheyAreMissing) {
  start_machine();
  const Outcome outcome = run({copy_of_the_tool(), "selftest"});
  EXPECT_EQ(outcome.status, 125);
  EXPECT_THAT(outcome.err, HasSubstr("joules-kernels', which is missing"));
}

}  // namespace
}  // namespace test
