#include <sys/wait.h>

#include <csignal>

#include "compare/contender.hpp"
#include "support/comparison.hpp"

namespace test {
namespace {

class CompareLive : public Comparing {
 protected:
  void SetUp() override {
    machine.add_package(0, {.watts = 1});
    machine.hide_other_processes();
    machine.start();
  }
  static std::string burn(int watts) {
    return "'" + program("sim-burn") + "' " + std::to_string(watts) + " 0.05";
  }
  static std::string snippet(const std::string& arguments) {
    return "'" + program("sim-snippet") + "' " + arguments;
  }
  static std::string logs(const std::string& word) { return "printf " + word + " >> log"; }
  std::string log() const { return read_text(path("log")); }
};

TEST_F(CompareLive, FindsTheHungrierCommandAndFailsTheGate) {
  ASSERT_EQ(compare({"-r", "10", "--fail-above", "5%", burn(100), burn(400)}), 1)
      << outcome.out << outcome.err;
  EXPECT_EQ(verdict("program"), "more");
  EXPECT_EQ(verdict("total"), "more");
  EXPECT_NEAR(contrast("total")["ratio"].number(), 4, 1);
  EXPECT_EQ(contrast("total")["test"].string(), "signed-rank");
  EXPECT_EQ(document()["metric"].string(), "program");
  EXPECT_EQ(runs(1).size(), 10);

  const std::string live = outcome.out;
  std::filesystem::rename(path("out.json"), path("saved.json"));
  ASSERT_EQ(compare({"--from", "saved.json"}), 0) << outcome.err;
  EXPECT_EQ(outcome.out, live);
}

TEST_F(CompareLive, ComparesPerUnitOfWorkWhereCommandsReportIt) {
  ASSERT_EQ(compare({"-r", "6", "-L", "units", "10,100", burn(200) + "; echo {units} > \"$JOULES_WORK\""}),
            0);
  EXPECT_NEAR(contrast("total")["ratio"].number(), 0.1, 0.03);
  EXPECT_EQ(verdict("total"), "less");
  EXPECT_THAT(outcome.out, HasSubstr("per unit of work"));

  compare({"-r", "2", "echo 5 > \"$JOULES_WORK\"", "true"});
  EXPECT_FALSE(document()["per_work"].boolean());
  EXPECT_THAT(outcome.err, HasSubstr("none was reported by 'true'"));
}

TEST_F(CompareLive, RunsItsStepsAroundInterleavedRuns) {
  ASSERT_EQ(compare({"-r", "2", "-w", "1", "-s", logs("S"), "-p", logs("p"), "-p", logs("q"), "-C", logs("."),
                     "-c", logs("C"), logs("A"), logs("B")}),
            0);
  EXPECT_THAT(log(), testing::AnyOf("SpA.qB.pA.qB.qB.pA.C", "SpA.qB.qB.pA.pA.qB.C"));
  EXPECT_EQ(runs(0).size(), 2);
}

TEST_F(CompareLive, ASeedRepeatsTheOrder) {
  const auto order = [&](const char* seed) {
    machine.write("log", "");
    compare({"-r", "4", "--seed", seed, "-P", "n", "1", "5", logs("{n}")});
    return log();
  };
  EXPECT_EQ(order("1"), order("1"));
  EXPECT_NE(order("1"), order("2"));
}

TEST_F(CompareLive, RestsBetweenRuns) {
  const auto start = std::chrono::steady_clock::now();
  ASSERT_EQ(compare({"-r", "2", "--cooldown", "200ms", "true", "true"}), 0);
  EXPECT_GE(std::chrono::steady_clock::now() - start, std::chrono::milliseconds(600));
  EXPECT_EQ(contrast("seconds")["name"].string(), "true (2)");
}

TEST_F(CompareLive, GivesEachRunTheInputAndHidesItsOutput) {
  machine.write("input", "x");
  compare({"-r", "2", "--input", "input", "cat >> log", "echo $((6 * 7))loud"});
  EXPECT_EQ(log(), "xx");
  EXPECT_THAT(outcome.out, Not(HasSubstr("42loud")));
  compare({"-r", "1", "-N", "--show-output", "echo 'a  b' $HOME", "true"});
  EXPECT_THAT(outcome.out, testing::StartsWith("a  b $HOME\n"));
}

TEST_F(CompareLive, StdoutGoesWhereOutputSays) {
  const std::string tell =
      "echo out; if [ -p /dev/stdout ]; then k=pipe; elif [ -c /dev/stdout ]; then k=null; "
      "else k=file; fi; printf $k. >> log";
  ASSERT_EQ(compare({"-r", "1", "-w", "1", "--output", "null", "--output", "pipe", "--output", "kept", tell,
                     tell + "; seq 200000", tell}),
            0)
      << outcome.err;
  EXPECT_THAT(log(), testing::StartsWith("null.pipe.file."));
  EXPECT_EQ(read_text(path("kept")), "out\n");
  compare({"-r", "1", "--output", "inherit", "echo $((6 * 7))", "true"});
  EXPECT_THAT(outcome.out, testing::StartsWith("42\n"));
  EXPECT_THAT(refusal({"--output", "no/folder", "touch ran", "touch ran"}), HasSubstr("cannot write"));
  EXPECT_FALSE(exists(path("ran")));
}

TEST_F(CompareLive, MuchStderrIsDroppedInEveryRunThatCountsAndNeverReachesADisk) {
  const std::string loud =
      "seq 200000 >&2; if [ -c /dev/stderr ]; then k=null; elif [ -p /dev/stderr ]; then k=pipe; "
      "fi; printf $JOULES_RUN$k. >> log";
  ASSERT_EQ(compare({"-r", "2", "--export-runs", "runs.csv", "true", loud}), 0) << outcome.err;
  EXPECT_EQ(log(), "1pipe.1null.2null.");
  EXPECT_EQ(runs(1).size(), 2);
  EXPECT_THAT(outcome.err, HasSubstr("was made again"));
  machine.write("log", "");
  compare({"-r", "1", "-w", "1", "true", loud});
  EXPECT_EQ(log(), "0pipe.1null.");

  EXPECT_EQ(compare({"true", "seq 200000 >&2; exit 3"}), 3);
  EXPECT_THAT(outcome.err, testing::EndsWith("  200000\n"));
  EXPECT_EQ(compare({"true", "seq 200000 >&2; [ $JOULES_RUN = 1 ]"}), 1);
  EXPECT_THAT(outcome.err, HasSubstr("see it with --show-output"));
}

TEST_F(CompareLive, AServerThatTheSetupStartedMayWriteToStderrAfterJoulesHasEnded) {
  const std::string server =
      "(for i in $(seq 400); do [ -e go ] && break; sleep 0.05; done; seq 100000 >&2 && touch survived) &";
  Process joules(command_line({"-r", "1", "-s", server, "true", "true"}), "", machine.root());
  ASSERT_TRUE(joules.wait_for_output("against"));
  siginfo_t end{};
  ASSERT_EQ(::waitid(P_PID, joules.pid(), &end, WEXITED | WNOWAIT), 0);
  machine.write("go", "");
  for (int tries = 0; tries < 400 && !exists(path("survived")); ++tries) sleep_seconds(0.025);
  EXPECT_TRUE(exists(path("survived")));
}

TEST_F(CompareLive, CommandsAndStepsGetTheRunsNumber) {
  ASSERT_EQ(compare({"-r", "2", "-w", "1", "-s", logs("S$JOULES_RUN"), "-p", logs("p$JOULES_RUN"), "-p",
                     "true", "-C", logs("c$JOULES_RUN"), "-C", "true", "-c", logs("C$JOULES_RUN"),
                     logs("A$JOULES_RUN"), "true"}),
            0);
  EXPECT_EQ(log(), "S0p0A0c0p1A1c1p2A2c2C0");
}

TEST_F(CompareLive, CommandsInBracketsArriveAsTyped) {
  ASSERT_EQ(compare({"-r", "1", "-p", "[ -d . ]", "[ a,b = a,b ]", "[ -d . ]"}), 0) << outcome.err;
  EXPECT_EQ(contrast("seconds")["reference"].string(), "[ a,b = a,b ]");
}

TEST_F(CompareLive, AFailingCommandStopsItWithItsStatusAndStderr) {
  const std::string fails_second_time = "test -e ran && { echo disk $((6 * 7)) >&2; exit 7; }; touch ran";
  EXPECT_EQ(compare({"-r", "5", "-c", logs("C"), "--fail-above", "5%", "true", fails_second_time}), 7);
  EXPECT_THAT(outcome.err, HasSubstr("failed with exit status 7"));
  EXPECT_THAT(outcome.err, HasSubstr("disk 42"));
  EXPECT_EQ(runs(1).size(), 1);
  EXPECT_TRUE(document()["gate"].is_null());
  EXPECT_EQ(log(), "C");

  EXPECT_EQ(compare({"-r", "3", "-i", "true", fails_second_time}), 0);
  EXPECT_EQ(runs(1).at(2)["exit_status"].number(), 7);
  EXPECT_THAT(outcome.err, HasSubstr("failed and are counted"));

  EXPECT_EQ(compare({"-i", "-p", "exit 4", "true", "true"}), 4);
  EXPECT_THAT(outcome.err, HasSubstr("the preparation 'exit 4' failed"));
  EXPECT_EQ(compare({"-N", "./absent", "./absent"}), 127);
}

TEST_F(CompareLive, CtrlCKeepsTheFinishedRuns) {
  const std::string hangs_seventh_time =
      logs("x") + "; [ $(wc -c < log) -lt 7 ] || { echo ready; exec sleep 60; }";
  Process joules(
      command_line({"--show-output", "-c", "touch cleaned", hangs_seventh_time, hangs_seventh_time}), "",
      machine.root());
  ASSERT_TRUE(joules.wait_for_output("ready"));
  ::kill(joules.pid(), SIGINT);
  outcome = joules.wait();
  EXPECT_EQ(outcome.status, 130);
  EXPECT_EQ(runs(0).size(), 3);
  EXPECT_EQ(runs(1).size(), 3);
  EXPECT_THAT(outcome.out, HasSubstr("3 and 3 runs"));
  EXPECT_TRUE(exists(path("cleaned")));
}

TEST_F(CompareLive, InnerLeavesSetUpOutAndCountsNestedMetersOnce) {
  ASSERT_EQ(compare({"-r", "2", "--inner", snippet("tracker 9000 1000"), snippet("nested 0 2000"),
                     snippet("fork 0 2000"), snippet("tracker 0 1000") + ";" + snippet("nested 0 1000")}),
            0)
      << outcome.err;
  for (std::size_t series = 0; series < 4; ++series)
    EXPECT_NEAR(runs(series).at(0)["joules"].number(), series == 0 ? 100 : 200, 5) << series;
  EXPECT_TRUE(runs(0).at(0)["program_joules"].is_null());
  EXPECT_THAT(outcome.err, HasSubstr("several processes"));
  EXPECT_THAT(refusal({"--inner", "true", "true"}), HasSubstr("--inner got no measurement"));
  EXPECT_THAT(refusal({"--inner", snippet("unsaved 0 1"), snippet("unsaved 0 2")}),
              HasSubstr("without saving"));
}

TEST_F(CompareLive, WarnsOfRunsNearTheResolution) {
  machine.add_gpu(50);
  compare({"-r", "2", "sleep 0.01", "sleep 0.01"});
  EXPECT_THAT(outcome.err, HasSubstr("near the resolution of nvidia_gpu_0"));
}

TEST_F(Comparing, SaysWhenVerdictsRestOnAnEstimate) {
  ASSERT_EQ(compare({"-r", "2", "sleep 0.05", "sleep 0.05"}), 0);
  EXPECT_THAT(outcome.err, HasSubstr("rest on an estimate"));
  EXPECT_EQ(contrast("total")["quality"].string(), "estimated");
  EXPECT_THAT(refusal({"--require-measured", "touch ran", "touch ran"}), HasSubstr("required"));
  EXPECT_FALSE(exists(path("ran")));
}

TEST_F(Comparing, BadUsageIsRefusedBeforeAnythingRuns) {
  const Arguments two = {"touch ran", "touch ran"};
  EXPECT_THAT(refusal({"touch ran"}), HasSubstr("needs two commands"));
  EXPECT_THAT(refusal({"touch ran", ""}), HasSubstr("a command is empty"));
  EXPECT_THAT(refusal(Arguments{"-r", "0"} + two), HasSubstr("--runs: expected a whole number"));
  EXPECT_THAT(refusal(Arguments{"-m", "5", "-M", "2"} + two), HasSubstr("--min-runs is above"));
  EXPECT_THAT(refusal(Arguments{"-L", "n", "1,2"} + two), HasSubstr("no command uses the parameter 'n'"));
  EXPECT_THAT(refusal(Arguments{"-P", "n", "5", "1"} + two), HasSubstr("cannot scan"));
  EXPECT_THAT(refusal(Arguments{"-p", "a", "-p", "b", "-p", "c"} + two), HasSubstr("3 times for 2 commands"));
  EXPECT_THAT(refusal(Arguments{"-s", "make a", "-s", "make b"} + two), HasSubstr("use --prepare"));
  EXPECT_THAT(refusal(Arguments{"--input", "absent"} + two), HasSubstr("cannot open 'absent'"));
  EXPECT_THAT(refusal(Arguments{"--export-csv", "no/folder.csv"} + two), HasSubstr("cannot write"));
  EXPECT_FALSE(exists(path("ran")));
}

TEST(Contenders, ParametersCombineAndTheirValuesAreNotExpandedAgain) {
  using namespace joules::compare;
  std::vector<std::string> commands;
  for (const Contender& contender : expand_contenders(
           {.reference = "old",
            .commands = {"new {a} {b} ${c}"},
            .parameters = {list_parameter("a", "x\\,y,{b}"), scan_parameter("b", "0.1", "0.3", "0.2")}}))
    commands.push_back(contender.command);
  EXPECT_THAT(commands, ElementsAre("old", "new x,y 0.1 ${c}", "new x,y 0.3 ${c}", "new {b} 0.1 ${c}",
                                    "new {b} 0.3 ${c}"));
}

TEST(Contenders, NamesGoToTheCommandsInTurn) {
  const auto contenders =
      joules::compare::expand_contenders({.reference = "old", .commands = {"a", "b"}, .names = {"first"}});
  EXPECT_EQ(contenders.at(0).name + contenders.at(1).name + contenders.at(2).name, "oldfirstb");
}

TEST(Contenders, InAStudyTheReferenceMayBeNamedToo) {
  using namespace joules::compare;
  const auto contenders = expand_contenders({.reference = "r {n}",
                                             .commands = {"a {n}", "b {n}"},
                                             .parameters = {list_parameter("n", "1,2")},
                                             .names = {"base", "x", "y"}},
                                            {"n"});
  EXPECT_EQ(contenders.at(1).name + contenders.at(5).name, "base (n = 2)y (n = 2)");
}

TEST(Contenders, ACommandSplitsAsInAShell) {
  using joules::compare::split_command;
  EXPECT_THAT(split_command(R"( a\ b 'c "d\' "e\"\n" '' )"), ElementsAre("a b", R"(c "d\)", R"(e"\n)", ""));
  EXPECT_THAT(error_of([] { split_command("a 'b"); }), HasSubstr("left open"));
}

}  // namespace
}  // namespace test
