// Who spent the energy: processes, threads, and servers that were attached to.
#include "tool/record/fixture.hpp"

namespace test {
namespace {

double sum_of_rows(const Json& rows) {
  double joules = 0;
  for (std::size_t index = 0; index < rows.size(); ++index) joules += rows.at(index)["joules"].number();
  return joules;
}

void expect_parts_add_up(const Json& result, const Arguments& tables) {
  const double joules = result["program_joules"].number();
  for (const std::string& table : tables)
    EXPECT_NEAR(sum_of_rows(result[table]), joules, 1e-9 * joules) << table;
}

Json with_argument(const Json& processes, const std::string& word) {
  for (std::size_t index = 0; index < processes.size(); ++index) {
    const Arguments arguments = processes.at(index)["arguments"].strings();
    if (arguments.size() > 1 && arguments[1] == word) return processes.at(index);
  }
  throw std::runtime_error("no process has the argument " + word);
}

void expect_true_shares(sim::Machine& machine, const Json& hungry, const Json& frugal) {
  machine.pause();
  EXPECT_NEAR(hungry["joules"].number() / machine.true_share_joules(1), 1, 0.1);
  EXPECT_NEAR(frugal["joules"].number() / machine.true_share_joules(2), 1, 0.1);
  EXPECT_TRUE(hungry["power_resolved"].boolean());
}

const std::string team = program("sim-team");
const Arguments two_processes = {"sh", "-c", R"("$0" hungry 1.5 & "$0" frugal 1.5; wait)", team};

TEST_F(Profiling, EachProcessOfARunHasItsOwnPower) {
  outcome = run_joules(Arguments{"run", "-o", path("results"), "--export-json", "-"} + two_processes);
  const Json result = Json::parse(outcome.out);
  const Json hungry = with_argument(result["processes"], "hungry");
  expect_true_shares(machine, hungry, with_argument(result["processes"], "frugal"));
  expect_parts_add_up(result, {"processes"});
  EXPECT_EQ(hungry["parent"].number(), result["processes"].named("sh")["pid"].number());
  EXPECT_THAT(outcome.err, testing::ContainsRegex("sim-team × 2\n[^\n]*sim-team hungry 1.5\n"));
  EXPECT_THAT(result.lost_in(Json::parse(run_joules({"report", folder(), "--export-json", "-"}).out)),
              IsEmpty());
  EXPECT_THAT(run_joules({"report", folder(), "--by", "thread"}).err,
              HasSubstr("a run has no table of threads"));
}

TEST_F(Profiling, TheTicksOfTheirClocksDoNotTellSteadyProcessesApart) {
  const Json result = Json::parse(run_joules({"run", "--export-json", "-", "sh", "-c",
                                              R"("$0" 50 2 1 & "$0" 10 2 2; wait)", program("sim-burn")})
                                      .out);
  machine.pause();
  const Json frugal = with_argument(result["processes"], "10");
  EXPECT_NEAR(frugal["joules"].number(), machine.true_share_joules(2), frugal["margin_joules"].number());
}

TEST_F(Profiling, WorkBeforeAnExecStaysWithTheProgramThatDidIt) {
  for (const char* command : {"run", "profile"}) {
    const Json result =
        Json::parse(run_joules({command, "-o", path("results"), "--export-json", "-", team, "exec"}).out);
    EXPECT_GT(result["processes"].named("sim-team")["cpu_seconds"].number(), 0.2) << command;
    EXPECT_LT(result["processes"].named("sleep")["cpu_seconds"].number(), 0.1) << command;
  }
}

TEST_F(Profiling, EachProcessOfAProfileHasItsOwnPower) {
  const Json result = profile(two_processes);
  expect_true_shares(machine, with_argument(result["processes"], "hungry"),
                     with_argument(result["processes"], "frugal"));
  expect_parts_add_up(result, {"processes", "threads", "modules"});
}

TEST_F(Profiling, NamedThreadsThatRunOneFunctionHaveTheirOwnPowersAndViews) {
  const Json result = profile({team, "threads", "1.5"});
  const Json frugal = result["threads"].named("frugal");
  expect_true_shares(machine, result["threads"].named("hungry"), frugal);
  EXPECT_EQ(result["processes"].size(), 1U);
  EXPECT_THAT(outcome.err, testing::AllOf(HasSubstr("Threads\n"), Not(HasSubstr("Processes\n"))));

  for (const std::string& word :
       {std::string("frugal"), std::to_string(std::lround(frugal["tid"].number()))}) {
    const Json narrowed =
        Json::parse(run_joules({"report", folder(), "--thread", word, "--export-json", "-"}).out);
    EXPECT_NEAR(narrowed["program_joules"].number(), frugal["joules"].number(), 1e-9);
    EXPECT_NEAR(narrowed["functions"]["all"]
                    .named("sim::Workload::burn(double, double, unsigned long) const")["total_joules"]
                    .number(),
                frugal["joules"].number(), 0.03 * frugal["joules"].number());
    EXPECT_NEAR(narrowed["ledger"]["other"].number() + narrowed["program_joules"].number(),
                result["ledger"]["other"].number() + result["program_joules"].number(), 1e-9);
    expect_parts_add_up(narrowed, {"processes", "threads", "modules"});
  }
  EXPECT_THAT(run_joules({"report", folder(), "--thread", "nobody"}).err,
              HasSubstr("there is no thread 'nobody'"));
}

TEST_P(Sampled, ProcessesAndThreadsHaveTheirNames) {
  const Json result = profile({"sh", "-c", R"("$0" threads 0.1; true)", team});
  const Json process = with_argument(result["processes"], "threads");
  EXPECT_EQ(process["name"].string(), "sim-team");
  EXPECT_EQ(process["parent"].number(), result["pid"].number());
  EXPECT_EQ(result["threads"].named("hungry")["pid"].number(), process["pid"].number());
  EXPECT_GT(result["threads"].named("frugal")["cpu_seconds"].number(), 0.08);
  expect_parts_add_up(result, {"processes", "threads", "modules"});
}

TEST_F(Profiling, ARunGivesChildrenThatItNeverSawARowOfTheirOwn) {
  const Json result =
      Json::parse(run_joules({"run", "--export-json", "-", "sh", "-c",
                              R"(for i in $(seq 60); do "$0" 10 0.004; done)", program("sim-burn")})
                      .out);
  EXPECT_GT(result["processes"].named("[short children of sh]")["cpu_seconds"].number(), 0.1);
  EXPECT_LT(result["processes"].named("sh")["cpu_seconds"].number(), 0.1);
  expect_parts_add_up(result, {"processes"});
}

class Serving : public Profiling {
 protected:
  void SetUp() override {
    Profiling::SetUp();
    std::filesystem::create_directory(path("other"));
    ASSERT_TRUE(server.emplace(Arguments{team, "serve"}, "", machine.root()).wait_for_output("ready"));
    ASSERT_TRUE(quiet.emplace(Arguments{team, "serve"}, "", path("other")).wait_for_output("ready"));
    pids = {"--pid", std::to_string(quiet->pid()), "-p", std::to_string(server->pid())};
  }

  // One request costs the server 0.2 s at 40 W, and the machine's 5 W.
  void expect_one_request(const Json& result) {
    EXPECT_EQ(result["exit_status"].number(), 3);
    EXPECT_EQ(result["processes"].size(), 2U);
    EXPECT_EQ(result["processes"].at(0)["pid"].number(), server->pid());
    EXPECT_NEAR(result["program_joules_per_work"].number(), 9.0 / 4, 0.4);
    expect_parts_add_up(result, {"processes"});
  }

  std::optional<Process> server;
  std::optional<Process> quiet;
  Arguments pids;
  const std::string request =
      "touch '" + path("request") + "'; while [ -e '" + path("request") + "' ]; do sleep 0.05; done";
  const Arguments client = {"sh", "-c", request + R"(; echo 4 >"$JOULES_WORK"; exit 3)"};
};

TEST_F(Serving, ARunBillsTheServersAndNotTheCommandThatDrivesThem) {
  outcome = run_joules(Arguments{"run", "--export-json", "-"} + pids + client);
  expect_one_request(Json::parse(outcome.out));
  EXPECT_EQ(Json::parse(outcome.out)["other_processes"].named("sh")["name"].string(), "sh");
  EXPECT_THAT(outcome.err, HasSubstr("Energy of sim-team (pid " + pids[1] + " and 1 more) under sh -c"));
}

TEST_F(Serving, SoDoesAProfileWhichIsNamedAfterThem) {
  if (!is_perf_allowed()) SKIP_WITHOUT_PERF("perf_event_open is refused here");
  expect_one_request(profile(pids + client));
  EXPECT_THAT(folder(), HasSubstr("/results/sim-team-" + pids[1] + "-"));
}

TEST_F(Serving, WorkThatWasOnlyPartlyMeasuredIsWarnedOf) {
  if (!is_perf_allowed()) SKIP_WITHOUT_PERF("perf_event_open is refused here");
  const Json result =
      profile(pids + Arguments{"--duration", "0.1", "--work", "5", program("sim-burn"), "10", "0.2"});
  EXPECT_THAT(result["warning_codes"].strings(), Contains("partial_work"));
  EXPECT_GT(result["other_processes"].named("sim-burn")["cpu_seconds"].number(), 0.02);
}

TEST_F(Serving, SoDoesAComparison) {
  outcome = run_joules(
      {"compare", "--pid", pids[1] + "," + pids[3], "-r", "2", "--export-json", "-", "sleep 0.25", request});
  const Json results = Json::parse(outcome.out)["results"];
  EXPECT_LT(results.at(0)["runs"].at(1)["program_joules"].number(), 1);
  EXPECT_NEAR(results.at(1)["runs"].at(1)["program_joules"].number(), 9, 1.6);
}

TEST_F(Serving, AQuietServerHasTheTimeThatTheKernelCounted) {
  if (!is_perf_allowed()) SKIP_WITHOUT_PERF("perf_event_open is refused here");
  const Json result = profile({"-F", "10", "-p", pids[1], "--duration", "0.3"});
  EXPECT_EQ(result["samples"]["total"].number(), 0);
  EXPECT_GT(result["program_cpu_seconds"].number(), 30 * 1e-6);
  EXPECT_GT(result["program_joules"].number(), 0);
}

TEST_F(Serving, IdsThatAShellHasSplitAreNotRunAsACommand) {
  EXPECT_THAT(run_joules({"run", "--pid", pids[1], pids[3], "--", "true"}).err,
              HasSubstr("join process ids with commas"));
  EXPECT_EQ(run_joules({"run", "--pid", pids[1] + " " + pids[3] + "\n", "true"}).status, 0);
  EXPECT_THAT(run_joules({"run", "--pid", "", "true"}).err, HasSubstr("names no process"));
}

TEST_F(Profiling, TheLargestOfTheOtherProcessesIsNamed) {
  const Process neighbour({program("sim-burn"), "10", "5"});
  const Json others =
      Json::parse(run_joules({"run", "--export-json", "-", team, "lines"}).out)["other_processes"];
  std::map<double, double> seconds_by_pid;
  for (std::size_t index = 0; index < others.size(); ++index)
    seconds_by_pid[others.at(index)["pid"].number()] = others.at(index)["cpu_seconds"].number();
  EXPECT_GT(seconds_by_pid[neighbour.pid()], 0.1);
}

}  // namespace
}  // namespace test
