// What must hold under each way of sampling: perf as this user, perf without privilege, and the fallback.
#include <sys/wait.h>

#include <csignal>

#include "fixture.hpp"

namespace test {
namespace {

INSTANTIATE_TEST_SUITE_P(By, Sampled, testing::Values("perf", "unprivileged", "signal"),
                         [](const auto& entry) { return entry.param; });

TEST_P(Sampled, ThreadsChildrenHandlersAndPluginsAreAllSeen) {
  const Json result = profile({target, "everywhere", plugin});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(result["sampler"].string(), is_fallback() ? "signal" : "perf");
  expect_complete_stacks(result);
  const Rows trees = call_trees();
  for (const char* function : {";in_thread()", ";in_fork()", ";leaf(double)", ";in_handler(int)",
                               ";plugin_entry;(anonymous namespace)::hidden_work("}) {
    EXPECT_NEAR(sum(trees, function), 2.5, 1.2) << function;
  }
}

TEST_P(Sampled, ThreeHundredFramesReachMain) {
  expect_complete_stacks(profile({target, "recurse", "300"}));
  std::string recursion;
  for (int depth = 0; depth <= 300; ++depth) recursion += "recurse(int);";
  const Rows trees = call_trees();
  EXPECT_GT(sum(trees, recursion + "leaf(double)"), 0.9 * sum(trees));
  EXPECT_EQ(sum(trees, "recurse(int);" + recursion), 0);
  EXPECT_GT(sum(trees, ";main;"), 0.9 * sum(trees));
  EXPECT_LE(summary()["functions"]["app"].named("recurse(int)")["total_joules"].number(), sum(trees));
}

TEST_P(Sampled, TheCompilersStacksAreComplete) {
  const std::string source = machine.write("heavy.cpp", "#include <regex>\nstd::regex pattern(\"a+\");\n");
  const Json result = profile({"g++", "-c", source, "-o", path("heavy.o")});
  expect_complete_stacks(result);
  EXPECT_GT(result["functions"]["all"].size(), 50);
}

TEST_P(Sampled, AStackThatIsCutShortKeepsItsLeafAndIsCounted) {
  for (const Arguments& deep : {Arguments{target, "recurse", "2000"}, Arguments{target, "large-frame"}}) {
    const Json result = profile(Arguments{"--filter", "leaf"} + deep);
    EXPECT_GT(result["samples"]["truncated"].number(), 0.8 * result["samples"]["total"].number());
    EXPECT_GT(sum(call_trees(), "[truncated];"), 0.8 * result["program_joules"].number());
    EXPECT_GT(methods("app")["leaf(double)"], 0.8 * result["program_joules"].number());
    EXPECT_THAT(outcome.err, HasSubstr("deeper than 64 KiB"));
  }
}

TEST_P(Sampled, KernelTimeIsNotLost) {
  const Json result = profile({target, "kernel"});
  EXPECT_GT(result["program_cpu_seconds"].number(), 0.4);
  EXPECT_GT(sum(call_trees(), "[kernel]"), 0.7 * result["program_joules"].number());
  if (is_fallback()) {
    EXPECT_GT(sum(call_trees(), "read_zeros()"), 0.8 * result["program_joules"].number());
  }
}

TEST_P(Sampled, OneLongSystemCallKeepsItsEnergy) {
  const Json result = profile({target, "long-call"});
  EXPECT_NEAR(sum(call_trees(), "[kernel]") / result["program_cpu_seconds"].number(), 5, 2);
  EXPECT_LT(result["program_cpu_seconds"].number(), 1.1 * result["seconds"].number());
}

TEST_P(Sampled, AProgramThatIsOverwrittenAfterItsRunKeepsItsNames) {
  profile({"sh", "-c", R"(cp "$0" copy; ./copy leaf 0.15; : > copy; sleep 0.2)", target});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_GT(sum(call_trees(), ";leaf(double)"), 2);
}

TEST_P(Sampled, ProcessesThatOutliveTheCommandAreMentioned) {
  EXPECT_THAT(profile({"sh", "-c", "sleep 1 & sleep 0.2"})["warnings"].strings(),
              Contains(HasSubstr("left processes running")));
  EXPECT_THAT(profile({"sh", "-c", "sleep 0.1; true"})["warnings"].strings(),
              Not(Contains(HasSubstr("left processes running"))));
}

TEST_P(Sampled, ThreadsTooShortForASampleKeepTheirEnergy) {
  const Json result = profile({target, "short-threads"});
  EXPECT_GT(result["program_joules"].number(), 0.7 * machine.account_joules(0));
  for (const auto& [name, joules] : methods()) EXPECT_GE(joules, 0) << name;
  if (is_fallback()) return;  // which goes by the kernel's own, tick-counted, system time
  EXPECT_LT(sum(call_trees(), "[kernel]"), 0.5 * result["program_joules"].number());
  EXPECT_THAT(result["warnings"].strings(), Contains(HasSubstr("short threads and processes escape")));
}

TEST_P(Sampled, TheProgramIsNeitherInterruptedNorHung) {
  profile({target, "interruptions"});
  EXPECT_EQ(outcome.out, "0 interruptions\ndone\n");
  profile({"env", "LD_BIND_NOW=1", target, "small-stacks"});
  EXPECT_EQ(outcome.out, "done\n");
  profile({"timeout", "60", target, "stress", plugin});
  EXPECT_EQ(outcome.out, "done\n");
  EXPECT_EQ(outcome.status, 0);
}

TEST_P(Sampled, StreamsDescriptorsAndStatusAreTheProgramsOwn) {
  const Arguments script = {"sh", "-c", R"(cat; ls /proc/self/fd; env -i "$0" leaf 0.05; exit 3)", target};
  const Outcome profiled = run(command(script), "input\n");
  EXPECT_EQ(profiled.out, run(script, "input\n").out);
  EXPECT_EQ(profiled.status, 3);
}

TEST_P(Sampled, AnyEndOfTheProgramLeavesCompleteTotals) {
  const std::map<std::string, int> statuses = {
      {"9", 137}, {"11", 139}, {"15", 143}, {"abort", 134}, {"_exit", 9}};
  for (const auto& [how, status] : statuses) {
    const Json result = profile({"--filter", "leaf", target, "end", how});
    EXPECT_EQ(outcome.status, status);
    EXPECT_EQ(result["exit_status"].number(), status);
    EXPECT_NEAR(methods("app")["leaf(double)"], 0.3 * 25, 3) << how;
  }
}

TEST_P(Sampled, CtrlCEndsTheProgramAndLeavesItsProfile) {
  Process joules(command({target, "serve", "60"}));
  ASSERT_TRUE(joules.wait_for_output("ready"));
  sleep_seconds(0.3);
  ::kill(-joules.pid(), SIGINT);
  EXPECT_EQ(joules.wait().status, 130);
  EXPECT_GT(sum(call_trees(), "leaf(double)"), 0);
}

TEST_P(Sampled, IfTheProfilerIsKilledTheProgramRunsOnAndTheLogOpens) {
  Process joules(
      command({"sh", "-c", R"(rm "$JOULES_WORK"; "$0" serve 2 && "$0" leaf 0.01 && echo finished)", target}));
  ASSERT_TRUE(joules.wait_for_output("ready"));
  for (int waits = 0; waits < 1000 && !exists(folder() + "/app/runtime/calltree/power.csv"); ++waits)
    sleep_seconds(0.01);
  ::kill(joules.pid(), SIGKILL);
  EXPECT_TRUE(joules.wait_for_output("finished"));

  const Json saved = Json::parse(run_joules({"report", folder(), "--export-json", "-"}).out);
  EXPECT_EQ(saved["quality"].string(), "incomplete");
  EXPECT_THAT(saved["warnings"].strings(), Contains(HasSubstr("cut short")));
  EXPECT_GT(saved["seconds"].number(), 0.9);
  EXPECT_GT(saved["functions"]["app"].named("leaf(double)")["total_joules"].number(),
            0.5 * saved["program_joules"].number());
}

TEST_P(Sampled, DelayAndDurationChooseAPartAndTheProgramRunsOn) {
  const Json result = profile({"--delay", "200ms", "--duration", "0.3", target, "serve", "1"});
  EXPECT_NEAR(result["seconds"].number(), 0.3, 0.15);
  EXPECT_LT(result["program_cpu_seconds"].number(), result["seconds"].number() + 0.03);
  EXPECT_TRUE(result["exit_status"].is_null());
  EXPECT_EQ(outcome.out, "ready\ndone\n");
}

TEST_P(Sampled, AStaticProgramIsProfiledOrRefusedWithWhatWouldWork) {
  const Arguments arguments = {program("sim-target-static"), "recurse", "10"};
  if (is_fallback()) {
    outcome = run(command(arguments));
    EXPECT_EQ(outcome.status, 125);
    EXPECT_EQ(outcome.out, "");
    EXPECT_THAT(outcome.err, HasSubstr("sudo joules profile -- "));
    EXPECT_THAT(profile(Arguments{"timeout", "60"} + arguments)["warnings"].strings(),
                Contains(HasSubstr("was not sampled")));
    return;
  }
  expect_complete_stacks(profile(arguments));
  EXPECT_GT(sum(call_trees("app"), "recurse(int);leaf(double)"), 0);
  EXPECT_EQ(sum(call_trees("app"), "__libc_start"), 0);
}

TEST_P(Sampled, AttachingWorksOrIsRefusedWithWhatWouldWork) {
  const Process server(launcher + Arguments{"timeout", "60", target, "serve", "60"});
  ASSERT_TRUE(server.wait_for_output("ready"));
  const Arguments attach = {"--pid", std::to_string(server.pid()), "--duration", "0.6"};
  if (is_fallback()) {
    outcome = run(command(attach));
    EXPECT_EQ(outcome.status, 125);
    EXPECT_THAT(outcome.err, HasSubstr("joules profile -- timeout 60"));
    return;
  }
  const Json result = profile(attach);
  expect_complete_stacks(result);
  EXPECT_EQ(outcome.status, 0);
  EXPECT_GT(sum(call_trees(), "leaf(double)"), 0.8 * result["program_joules"].number());
  EXPECT_EQ(::waitpid(server.pid(), nullptr, WNOHANG), 0);
}

TEST_F(Profiling, EachRefusalOfPerfBringsTheFallbackAndSaysSo) {
  for (const int error : {EPERM, EACCES, ENOSYS}) {
    launcher = {program("sim-restrict"), std::to_string(error)};
    EXPECT_EQ(profile({target, "leaf", "0.05"})["sampler"].string(), "signal");
    EXPECT_THAT(outcome.err, HasSubstr("fallback sampler"));
  }
}

TEST_F(Profiling, LittleLockedMemoryMeansSmallerBuffersAndNoneTheFallback) {
  launcher = {program("sim-restrict"), "0", "sh", "-c", R"(ulimit -l 0; exec "$@")", "sh"};
  if (!is_perf_allowed(launcher)) SKIP_WITHOUT_PERF("perf_event_open is refused here");
  EXPECT_GT(profile({target, "leaf", "0.6"})["samples"]["total"].number(), 100);

  // The outer profiler takes the whole of the user's allowance.
  profile({program("joules"), "profile", "-o", path("inner"), target, "leaf", "0.1"});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  if (read_text("/proc/sys/kernel/perf_event_mlock_kb") == "516\n" &&
      read_text("/proc/sys/kernel/perf_event_paranoid") != "-1\n") {
    EXPECT_THAT(outcome.err, HasSubstr("locked memory that is left, so the fallback sampler"));
  }
}

}  // namespace
}  // namespace test
