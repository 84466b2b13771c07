// What must not cost the recording, or harm the program.
#include "fixture.hpp"
#include "process/proc.hpp"

namespace test {
namespace {

class Unprivileged : public Profiling {
 protected:
  void SetUp() override {
    Profiling::SetUp();
    launcher = {program("sim-restrict"), "0"};
    if (!is_perf_allowed(launcher)) SKIP_WITHOUT_PERF("perf_event_open is refused here");
  }

  /// The sizes of the profiler's rings, each with its page of header.
  std::vector<double> ring_kib() {
    profile({"sh", "-c", "grep perf_event /proc/$PPID/maps"});
    std::vector<double> sizes;
    std::istringstream lines(outcome.out);
    for (std::string line; std::getline(lines, line);) {
      const auto bytes =
          std::stoull(line.substr(line.find('-') + 1), nullptr, 16) - std::stoull(line, nullptr, 16);
      sizes.push_back(static_cast<double>(bytes) / 1024);
    }
    return sizes;
  }

  const std::set<int> cpus = joules::process::read_allowed_cpus(::getpid());
  const Arguments on_first_cpu = {"taskset", "-c", std::to_string(*cpus.begin())};
};

TEST_F(Unprivileged, AJobThatIsBoundToOneCpuGetsOneRing) {
  launcher = on_first_cpu + launcher;
  EXPECT_THAT(ring_kib(), testing::ElementsAre(testing::Lt(4096)));
}

TEST_F(Unprivileged, TheRingsLeaveLockedMemoryToTheProgram) {
  const double limit_kib = 1024.0 * static_cast<double>(cpus.size());
  const std::string limit = "--memlock=" + std::to_string(cpus.size() << 20U);
  if (run(launcher + Arguments{"prlimit", limit, "true"}).status != 0) GTEST_SKIP() << "`ulimit -l` is lower";
  launcher = launcher + Arguments{"prlimit", limit};
  const std::vector<double> sizes = ring_kib();
  EXPECT_EQ(sizes.size(), cpus.size());
  EXPECT_LT(std::accumulate(sizes.begin(), sizes.end(), 0.0), 0.6 * limit_kib);
}

TEST_F(Unprivileged, AProgramThatBindsItselfToAnotherCpuIsFollowed) {
  if (cpus.size() < 2) GTEST_SKIP() << "there is only one CPU";
  launcher = on_first_cpu + launcher;
  const Json result = profile({"taskset", "-c", std::to_string(*cpus.rbegin()), target, "leaf", "0.6"});
  EXPECT_NEAR(result["program_cpu_seconds"].number(), 0.6, 0.1);
  EXPECT_GT(sum(call_trees(), ";main;"), 0.6 * result["program_joules"].number());
  EXPECT_LT(methods()["[kernel]"], 0.1 * result["program_joules"].number());
}

TEST_F(Unprivileged, SlowGpusCostNoSamples) {
  for (int count = 0; count < 8; ++count) machine.add_gpu(50).nvml.latency_us = 20'000;
  const Json result = profile({target, "leaf", "0.8"});
  EXPECT_LT(result["samples"]["lost"].number(), 0.05 * result["samples"]["total"].number());
  EXPECT_GT(sum(call_trees(), "leaf(double)"), 0.85 * result["program_joules"].number());
}

TEST_F(Unprivileged, AStoppedProfilerLosesOnlyTheSamplesOfThatTime) {
  const Json result = profile({target, "stop-profiler", plugin});
  EXPECT_THAT(result["warning_codes"].strings(), Contains("lost_samples"));
  EXPECT_NEAR(result["program_cpu_seconds"].number(), 1.25, 0.25);
  const Json all = result["functions"]["all"];
  EXPECT_GT(all.named("[unsampled]")["cpu_seconds"].number(), 0.25);
  EXPECT_LT(methods()["[kernel]"], 0.1 * result["program_joules"].number());
  EXPECT_LT(methods()["[unknown]"], 0.02 * result["program_joules"].number());
  EXPECT_GT(sum(call_trees(), ";after_the_gap()"), 4);
  EXPECT_GT(sum(call_trees(), ";plugin_entry"), 2.5);
}

TEST_F(Unprivileged, ALibraryThatWasReplacedKeepsItsNamesWhenMappingsAreReadAnew) {
  if (cpus.size() < 2) GTEST_SKIP() << "there is only one CPU";
  shell(R"(cp "$0" used.so)", {plugin});
  launcher = on_first_cpu + launcher;
  profile({"sh", "-c", R"("$0" long-plugin ./used.so & sleep 0.2; rm used.so; taskset -pc "$1" $!; wait)",
           target, std::to_string(*cpus.rbegin())});
  EXPECT_EQ(methods()["[used.so]"], 0);
  EXPECT_GT(sum(call_trees(), ";plugin_entry"), 0.7 * sum(call_trees()));
}

TEST_F(Unprivileged, AnUnreadableProgramIsNamedAsTheReasonForNoSamples) {
  shell(R"(cp "$0" secret; chmod 111 secret)", {target});
  for (const Arguments& command :
       {Arguments{"./secret", "leaf", "0.3"}, Arguments{"sh", "-c", "./secret leaf 0.3; true"}}) {
    EXPECT_THAT(profile(command)["warning_codes"].strings(), Contains("unsampled_program"));
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("secret' could not be sampled"),
                                   HasSubstr("set-id or unreadable"), Not(HasSubstr("-F"))));
  }
  EXPECT_THAT(
      profile({"sh", "-c", R"(for i in 1 2 3 4 5 6 7 8; do "$0" leaf 0.003; done)", target})["warning_codes"]
          .strings(),
      Not(Contains("unsampled_program")));
}

TEST_F(Profiling, ADiskThatIsFullForAWhileIsToldAtOnceAndCostsNothing) {
  const Json result = profile({"sh", "-c",
                               R"(prlimit --pid $PPID --fsize=1000:; "$0" leaf 2; echo freed >&2
                                  prlimit --pid $PPID --fsize=unlimited:; "$0" leaf 0.2)",
                               target});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.err.substr(0, outcome.err.find("freed")),
              AllOf(HasSubstr("profile.joules"), HasSubstr("free some space")));
  EXPECT_THAT(outcome.err, HasSubstr("All functions"));
  EXPECT_NEAR(result["program_cpu_seconds"].number(), 2.2, 0.2);
  EXPECT_EQ(run_joules({"report", folder(), "--export-json", "-"}).out,
            read_text(folder() + "/summary.json"));
  EXPECT_GT(sum(read_rows(folder() + "/all/runtime/calltree/power.csv")), 10);
}

TEST_F(Profiling, ALogWhoseDiskStaysFullIsSavedElsewhere) {
  shell("mkdir disk elsewhere");
  const Arguments on_a_small_disk = {
      "unshare", "-rm", "sh", "-c", R"(mount -t tmpfs -o size=64k none disk && exec "$@")", "sh"};
  if (Process(on_a_small_disk + Arguments{"true"}, "", machine.root()).wait().status != 0)
    GTEST_SKIP() << "this user may mount nothing";
  outcome = Process(on_a_small_disk + Arguments{"env", "TMPDIR=" + path("elsewhere"), program("joules"),
                                                "profile", "-o", "disk", "sh", "-c",
                                                R"(cat /dev/zero > disk/filler; "$0" leaf 0.6)", target},
                    "", machine.root())
                .wait();
  EXPECT_EQ(outcome.status, 125);
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("All functions"), HasSubstr("the whole recording is saved in")));
  const Json saved =
      Json::parse(run_joules({"report", std::filesystem::directory_iterator(path("elsewhere"))->path(),
                              "--export-json", "-"})
                      .out);
  EXPECT_EQ(saved["quality"].string(), "measured");
  EXPECT_GT(saved["functions"]["app"].named("leaf(double)")["total_joules"].number(), 10);
}

TEST_P(Sampled, AProgramThatRemovesItselfKeepsItsNamesAndSoDoesItsChild) {
  for (const char* script : {"./gone remove-self", "./gone remove-self fork | cat"}) {
    shell(R"(cp "$0" gone)", {target});
    const Json result = profile({"sh", "-c", script});
    EXPECT_GT(sum(call_trees(), ";leaf(double)"), 0.7 * result["program_joules"].number()) << script;
  }
}

TEST_P(Sampled, ALargeProgramThatIsOverwrittenAfterItsRunKeepsItsNames) {
  shell(R"(cp "$0" large; truncate -s 40M large)", {target});
  profile({"sh", "-c", R"(./large names; cp /bin/true large; sleep 0.1)"});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  for (const char* function : {";names::overload(int)", ";names::overload(char**)", "names::with_enum<"})
    EXPECT_GT(sum(call_trees(), function), 0.2) << function;
}

TEST_F(Profiling, HundredsOfProgramsHoldNoDescriptorsAndTheLastKeepsItsOwnNames) {
  shell("mkdir many; cp /bin/true true; for i in $(seq 520); do ln true many/$i; done");
  launcher = {"prlimit", "--nofile=" + std::to_string(40 + ::sysconf(_SC_NPROCESSORS_ONLN))};
  const std::string script =
      R"(for each in many/*; do $each; done; cp "$0" last; ./last leaf 0.2; rm last; cp "$1" last)";
  profile({"sh", "-c", script, target, program("sim-phases")});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_GT(sum(call_trees(), ";leaf(double)"), 3);
}

TEST_F(Profiling, TheSignalSamplerLetsAllThreadsStartUnderALimitOnAddressSpace) {
  profile({"--sampler", "signal", "prlimit",
           "--as=" + std::to_string((400 + ::sysconf(_SC_NPROCESSORS_ONLN)) << 20U), target, "small-threads",
           "2000"});
  EXPECT_EQ(outcome.out, "2000 threads\ndone\n");
  EXPECT_GT(sum(call_trees(), ";leaf(double)"), 1);
}

}  // namespace
}  // namespace test
