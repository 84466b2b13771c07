// Studies with factors, the gate, and what a paper takes from them.
#include <csignal>

#include "support/comparison.hpp"
#include "text/strings.hpp"

namespace test {
namespace {

class Studying : public Comparing {
 protected:
  // As pyJoules writes them.
  void write_tags(const std::string& name, int small_joules, int large_joules) {
    std::string table = "timestamp;tag;duration;package_0\n";
    for (int run = 1; run <= 6; ++run) {
      table += "1;small;1;" + std::to_string(small_joules * 1'000'000 + run * 1000) + "\n";
      table += "1;large;9;" + std::to_string(large_joules * 1'000'000 + run * 1000) + "\n";
    }
    machine.write(name, table);
  }
  void SetUp() override {
    write_tags("old.csv", 10, 100);
    write_tags("new.csv", 5, 110);
  }

  struct Side {
    double total_joules = 100;
    double program_joules = 50;
    /// Every other run has so much more of each, and the rest so much less.
    double total_scatter = 0;
    double program_scatter = 0;
    int last_status = 0;
  };
  void write_side(const std::string& name, const Side& side, int count = 10) {
    std::string table = "exit_status,seconds,program_joules,package-0_joules\n";
    for (int run = 0; run < count; ++run) {
      const double sign = run % 2 == 0 ? 1 : -1;
      table += std::to_string(run + 1 == count ? side.last_status : 0) + ",2," +
               std::to_string(side.program_joules + sign * side.program_scatter + 0.001 * run) + "," +
               std::to_string(side.total_joules + sign * side.total_scatter + 0.001 * run) + "\n";
    }
    machine.write(name, table);
  }
  int gate(const Side& before, const Side& after, const std::string& limit = "5%", int count = 10) {
    write_side("a.csv", before, count);
    write_side("b.csv", after, count);
    return compare({"--from", "a.csv", "b.csv", "--fail-above", limit});
  }
  std::string gate_outcome() const { return document()["gate"]["outcome"].string(); }

  Json row(const std::string& name, const std::string& metric = "total") const {
    const Json all = document()["comparisons"];
    for (std::size_t index = 0; index < all.size(); ++index) {
      if (all.at(index)["name"].string() == name && all.at(index)["metric"].string() == metric)
        return all.at(index);
    }
    throw std::out_of_range("no " + name + " in " + outcome.out + outcome.err);
  }
};

TEST_F(Studying, WithinComparesLikeWithLikeAndAdjustsOnlyForThose) {
  ASSERT_EQ(compare({"--from", "old.csv", "new.csv", "--within", "tag"}), 0) << outcome.err;
  EXPECT_EQ(row("new.csv: large")["reference"].string(), "old.csv: large");
  EXPECT_NEAR(row("new.csv: small")["ratio"].number(), 0.5, 0.001);
  EXPECT_NEAR(row("new.csv: large")["ratio"].number(), 1.1, 0.001);
  EXPECT_EQ(row("new.csv: small")["verdict"].string(), "less");
  EXPECT_EQ(row("new.csv: large", "package")["verdict"].string(), "more");
  EXPECT_DOUBLE_EQ(row("new.csv: large")["p_adjusted"].number(), 2 * 2.0 / 924);
  EXPECT_EQ(joules::text::lines(outcome.out).size(), 6);
  EXPECT_EQ(outcome.err, "");
  EXPECT_EQ(run_joules({"report", path("out.json")}).out, outcome.out);

  compare({"--from", "old.csv", "new.csv", "--within", "tag", "--metric", "total,seconds"});
  EXPECT_DOUBLE_EQ(row("new.csv: large")["p_adjusted"].number(), 4 * 2.0 / 924);
}

TEST_F(Studying, WithoutWithinSeveralFactorsGetTheHintAndOneDoesNot) {
  compare({"--from", "old.csv", "new.csv"});
  EXPECT_THAT(outcome.err, HasSubstr("add --within tag"));
  compare({"--from", "old.csv"});
  EXPECT_THAT(outcome.err, Not(HasSubstr("--within")));
  EXPECT_THAT(refusal({"--from", "old.csv", "new.csv", "--within", "size"}), HasSubstr("it has 'tag'"));
  EXPECT_THAT(refusal({"--from", "old.csv", "--within", "tag"}), HasSubstr("leaves nothing to compare"));
}

TEST_F(Studying, SavedRunsTakeAnotherReference) {
  const Arguments study = {"--from", "old.csv", "new.csv", "--within", "tag"};
  for (const char* reference : {"new.csv", "new.csv: large"}) {
    ASSERT_EQ(compare(study + Arguments{"--reference", reference}), 0) << outcome.err;
    EXPECT_NEAR(row("old.csv: small")["ratio"].number(), 2, 0.001);
    EXPECT_EQ(row("old.csv: large")["reference"].string(), "new.csv: large");
  }
  machine.write("head", "a program");
  compare(study + Arguments{"-n", "base", "-n", "head", "--reference", "head"});
  EXPECT_EQ(row("base: large")["reference"].string(), "head: large");
  compare({"--from", "old.csv", "--reference", "tag=large"});
  EXPECT_EQ(row("small")["reference"].string(), "large");
  compare({"--from", "--reference", "new.csv", "old.csv", "--within", "tag"});
  EXPECT_EQ(row("old.csv: large")["reference"].string(), "new.csv: large");
  EXPECT_THAT(refusal(study + Arguments{"--reference", "best"}), HasSubstr("they are 'old.csv', 'new.csv'"));
}

TEST_F(Studying, ALiveStudyRunsEachGroupTogetherAndHasItsReferenceInEach) {
  ASSERT_EQ(compare({"-L", "size", "1,2", "-L", "impl", "b,c,d,e", "--within", "size", "-M", "12", "--metric",
                     "seconds", "--reference", "printf {size} >> log", "printf {size} >> log # {impl}"}),
            0)
      << outcome.err;
  EXPECT_EQ(row("printf 2 >> log # c", "seconds")["reference"].string(), "printf 2 >> log");
  EXPECT_THAT(read_text(path("log")), testing::MatchesRegex("(1111122222|2222211111){12}"));
  EXPECT_THAT(refusal({"--within", "size", "touch ran", "touch ran"}),
              HasSubstr("no parameter or column 'size'"));
  EXPECT_FALSE(exists(path("ran")));
}

TEST_F(Studying, TheGateFailsWhenRunsOfEitherSideFailed) {
  EXPECT_EQ(gate({}, {.total_joules = 10, .program_joules = 5, .last_status = 1}), 1);
  EXPECT_THAT(outcome.err, HasSubstr("GATE FAILED: 1 run of 'b.csv' failed"));
  EXPECT_THAT(outcome.out, HasSubstr("do not rely on this"));
  EXPECT_EQ(gate({.last_status = 137}, {}), 1);
  EXPECT_EQ(document()["gate"]["rulings"].at(0)["reason"].string(), "failed_runs");
  EXPECT_EQ(compare({"-r", "3", "-i", "--fail-above", "500%", "sleep 0.02", "false"}), 1);
  EXPECT_EQ(gate_outcome(), "failed");
}

TEST_F(Studying, AStudyThatAFailureStoppedFailsTheGateLater) {
  ASSERT_EQ(compare({"-r", "5", "--export-runs", "runs.csv", "true", "[ $JOULES_RUN != 4 ]"}), 1);
  const std::string saved = read_text(path("out.json"));
  machine.write("saved.json", saved);
  compare({"--from", "saved.json", "--export-runs", "converted.csv"});
  machine.write("released.json", joules::text::replace_all(saved, "stopped_by_a_run", "unknown_then"));
  for (const char* file : {"saved.json", "released.json", "runs.csv", "converted.csv"}) {
    EXPECT_EQ(compare({"--from", file, "--metric", "seconds", "--fail-above", "100000%"}), 1) << file;
    EXPECT_THAT(outcome.err, HasSubstr("gives up early")) << file;
  }
}

TEST_F(Studying, WorkThatMovesToAServerLeavesTheGateUndecided) {
  for (const double share : {0.0, 10.0, 50.0}) {
    EXPECT_EQ(gate({}, {.total_joules = 1300, .program_joules = share}), 0);
    EXPECT_EQ(gate_outcome(), "undecided");
    EXPECT_THAT(outcome.out,
                testing::ContainsRegex("energy of its own.*but with it the machine uses 13.00 times.*--pid"));
    EXPECT_THAT(outcome.err, testing::ContainsRegex("GATE UNDECIDED: .*--pid"));
  }
  gate({}, {.total_joules = 103, .program_joules = 40});
  EXPECT_EQ(gate_outcome(), "passed");
  EXPECT_EQ(gate({}, {.total_joules = 1300, .program_joules = 60}), 1);
}

TEST_F(Studying, ItSaysWhenTheShareIsTooUnsureAndTheTotalDecides) {
  gate({.program_scatter = 40}, {.total_joules = 120, .program_joules = 60, .program_scatter = 40});
  EXPECT_EQ(gate_outcome(), "undecided");
  EXPECT_THAT(outcome.out, HasSubstr("too uncertain, but the total decides. The machine uses 20.0 % more"));
  EXPECT_THAT(outcome.err, HasSubstr("with --metric total the gate would have failed"));
}

TEST_F(Studying, TheClosingSentenceExplainsAGateThatWouldSeemToDisagree) {
  EXPECT_EQ(gate({}, {.total_joules = 103, .program_joules = 51.5}), 0);
  EXPECT_THAT(outcome.out, testing::ContainsRegex("3.0 % more.*lies below the gate's limit of \\+5.0 %"));
  EXPECT_EQ(gate({}, {.total_joules = 101, .program_joules = 50.5}, "0.5%"), 1);
  EXPECT_THAT(outcome.out, testing::ContainsRegex("the same.*Even so, the whole interval lies above"));
  EXPECT_EQ(gate({}, {.total_joules = 200, .program_joules = 100}, "5%", 3), 1);
  EXPECT_THAT(outcome.out, testing::ContainsRegex("cannot tell.*Even so, the whole interval lies above"));
}

TEST_F(Studying, AGroupThatLostItsOtherSideDoesNotPass) {
  machine.write("new.csv", "timestamp;tag;duration;package_0\n1;small;1;5000000\n1;small;1;5000001\n");
  EXPECT_EQ(compare({"--from", "old.csv", "new.csv", "--within", "tag", "--fail-above", "5%"}), 0);
  EXPECT_EQ(gate_outcome(), "undecided");
  EXPECT_THAT(outcome.err, testing::EndsWith("'old.csv: large' has no reference to be compared with\n"));
}

TEST_F(Studying, TheGateDoesNotPassWhatItCouldNotJudgeInEnergy) {
  const auto study = [&](const std::string& rows, const Arguments& flags) {
    machine.write("t.csv", "v,size,e,t\n" + rows + rows);
    return compare(Arguments{"--from", "t.csv", "--column", "v=factor", "--column", "e=total:J", "--column",
                             "t=seconds:s", "--fail-above", "5%"} +
                   flags);
  };
  const Arguments within = {"--within", "size"};
  EXPECT_EQ(study("old,s,10,1\nnew,s,15,1\nold,l,20,1\nnew,l,,1\n", within), 1);
  EXPECT_THAT(outcome.err, HasSubstr("GATE UNDECIDED: 'new, l' could not be compared in total"));

  study("old,s,10,1\nnew,s,,1\n", {});
  EXPECT_EQ(gate_outcome(), "undecided");
  EXPECT_THAT(run_joules({"report", path("out.json")}).out,
              HasSubstr("to gate on time, add --metric seconds"));
  study("old,s,10,1\nnew,s,,1\n", {"--metric", "seconds"});
  EXPECT_EQ(gate_outcome(), "passed");

  study("new,s,90,1\nnewer,s,90,1\nold,l,20,1\nnew,l,20,1\n", within + Arguments{"--reference", "old"});
  EXPECT_THAT(outcome.err, HasSubstr("the reference is 'old', but a different one is used for 'size = s'"));
  EXPECT_THAT(outcome.err, HasSubstr("GATE UNDECIDED: 'new, s' has no reference"));
}

TEST_F(Studying, NoFileOverwritesAnother) {
  const std::string before = read_text(path("old.csv"));
  for (const Arguments& arguments : {Arguments{"--from", "old.csv", "new.csv", "--export-runs", "./old.csv"},
                                     Arguments{"--input", "old.csv", "--output", "old.csv", "true", "true"},
                                     Arguments{"--export-runs", "out.json", "true", "true"}})
    EXPECT_THAT(refusal(arguments), HasSubstr("named for two purposes"));
  EXPECT_EQ(read_text(path("old.csv")), before);
}

TEST_F(Studying, TheFileOfRunsKeepsTheirWarningsAndMayBeCutOff) {
  machine.write(
      "busy.json",
      R"({"seconds": null, "warnings": ["one", "two"], "ledger": {"other": 4, "gpu": 0}, "domains": [
      {"name": "jvm", "kind": "package", "joules": 10, "quality": "measured", "in_total": true}]})");
  ASSERT_EQ(compare({"--from", "busy.json", "busy.json", "--export-runs", "runs.csv"}), 0) << outcome.err;
  const Outcome first = outcome;
  EXPECT_THAT(first.err, testing::ContainsRegex("was busy.*one.*two"));
  machine.write("cut.csv", read_text(path("runs.csv")) + "busy.json,busy.json,1,N/A,N/");
  ASSERT_EQ(compare({"--from", "cut.csv"}), 0) << outcome.err;
  EXPECT_EQ(outcome.out, first.out);
  EXPECT_EQ(outcome.err,
            "warning: cut.csv line 4: the file is cut off within this line, which is skipped\n" + first.err);
}

TEST_F(Studying, AnOpenQuestionIsPutInTheDirectionOfTheRuns) {
  gate({}, {.total_joules = 200, .program_joules = 100}, "5%", 3);
  compare({"--from", "a.csv", "b.csv"});
  EXPECT_THAT(outcome.out, testing::ContainsRegex("whether 'b.csv' uses more .*adjusted p is 0.400"));
}

TEST_F(Studying, AKilledStudyKeepsItsRuns) {
  Process joules(command_line({"-r", "9", "--export-runs", "runs.csv", "--show-output", "-L", "flag",
                               "-O2,a\\,b", "[ $JOULES_RUN = 3 ] && echo ready && exec sleep 60; : {flag}"}),
                 "", machine.root());
  ASSERT_TRUE(joules.wait_for_output("ready"));
  ::kill(joules.pid(), SIGKILL);
  joules.wait();
  EXPECT_THAT(read_text(path("runs.csv")),
              testing::ContainsRegex("^name,side,parameter_flag,cell,round,order,command,exit_status,.*"
                                     "estimated-cpu_quality.*,'-O2,1,2,[34],"));
  ASSERT_EQ(compare({"--from", "runs.csv"}), 0) << outcome.err;
  EXPECT_EQ(runs(1).size(), 2);
  EXPECT_EQ(document()["results"].at(0)["parameters"]["flag"].string(), "-O2");
}

TEST_F(Studying, ExportedRunsGiveTheSameResultInAnyOrder) {
  machine.add_package(0, {.watts = 20});
  machine.start();
  const Arguments within = {"--within", "n"};
  ASSERT_EQ(compare(within + Arguments{"-r", "8", "--export-runs", "runs.csv", "-L", "n", "1,2", "-n", "min",
                                       "-n", "=sum", "sleep 0.00{n}", "sleep 0.01{n}"}),
            0)
      << outcome.err;
  const std::string live = outcome.out;
  EXPECT_THAT(live, HasSubstr("signed-rank"));
  const std::string saved = read_text(path("runs.csv"));
  const auto lines = joules::text::lines(saved);
  std::vector<std::string> rows(lines.rbegin(), lines.rend() - 1);
  machine.write("reversed.csv", std::string(lines[0]) + "\n" + joules::text::join(rows, "\n") + "\n");
  for (const char* file : {"runs.csv", "reversed.csv"}) {
    ASSERT_EQ(compare(within + Arguments{"--from", file}), 0) << outcome.err;
    EXPECT_EQ(outcome.out, live) << file;
  }
  rows.erase(rows.begin() + 10);
  machine.write("gap.csv", std::string(lines[0]) + "\n" + joules::text::join(rows, "\n") + "\n");
  compare(within + Arguments{"--from", "gap.csv"});
  EXPECT_THAT(outcome.err, HasSubstr("its runs are not paired"));

  EXPECT_EQ(compare({"-r", "2", "--export-runs", "/dev/full", "true", "true"}), 125);
  EXPECT_EQ(runs(1).size(), 2);
}

TEST_F(Studying, APaperGetsQuartilesAnEffectSizeAndFurtherMetrics) {
  const std::string header =
      "seconds,baseline_watts,baseline_margin_watts,side,cell,round,package-0_joules,external_joules\n";
  const auto side = [&](const char* seconds, const char* margin, const std::vector<int>& all) {
    std::string table = header;
    for (const int joules : all)
      table += seconds + (",5," + std::string(margin)) + ",,,," + std::to_string(joules) + "," +
               std::to_string(joules + 100) + "\n";
    return table;
  };
  machine.write("a.csv", side("2", "0", {20, 30, 40, 70}));
  machine.write("b.csv", side("4", "0", {18, 40, 80, 102}));
  ASSERT_EQ(compare({"--from", "a.csv", "b.csv", "--metric", "all", "--export-csv", "out.csv"}), 0)
      << outcome.err;
  const Json total = contrast("total");
  EXPECT_EQ(total["reference_lower_quartile"].number(), 27.5);
  EXPECT_EQ(total["reference_median"].number(), 35);
  EXPECT_EQ(total["reference_upper_quartile"].number(), 47.5);
  EXPECT_EQ(total["cliffs_delta"].number(), (10.0 - 5) / 16);
  EXPECT_EQ(contrast("external")["ratio"].number(), 160.0 / 140);
  EXPECT_EQ(contrast("watts")["ratio"].number(), 15.0 / 20);
  EXPECT_EQ(contrast("edp")["ratio"].number(), 240.0 / 80);
  EXPECT_EQ(contrast("net")["ratio"].number(), 40.0 / 30);
  EXPECT_THAT(read_text(path("out.csv")), HasSubstr(",edp,J·s,"));
  const double exact_high = contrast("net")["interval"].at(1).number();

  machine.write("b.csv", side("4", "3", {18, 40, 80, 102}));
  compare({"--from", "a.csv", "b.csv", "--metric", "edp", "--work", "2"});
  EXPECT_GT(contrast("net")["interval"].at(1).number(), exact_high);
  EXPECT_EQ(contrast("edp")["mean"].number(), 60);
  EXPECT_EQ(contrast("external")["mean"].number(), 80);
  EXPECT_THAT(outcome.out, Not(HasSubstr("watts")));
  EXPECT_THAT(refusal({"--metric", "external", "true", "true"}), HasSubstr("JOULES_POWER_FILE"));
  EXPECT_THAT(refusal({"--metric", "net", "true", "true"}), HasSubstr("add --baseline"));
}

TEST_F(Studying, TheContextSaysHowToRepeatIt) {
  machine.add_package(0, {.watts = 20});
  machine.write("sys/devices/system/cpu/intel_pstate/no_turbo", "1\n");
  machine.write("sys/class/powercap/intel-rapl:0/constraint_0_power_limit_uw", "45000000\n");
  machine.write("sys/class/powercap/intel-rapl:0/constraint_1_power_limit_uw", "4090000000\n");
  machine.start();
  ASSERT_EQ(compare({"-r", "1", "--seed", "18446744073709551615", "sleep 0", "true"}), 0) << outcome.err;
  std::filesystem::rename(path("out.json"), path("saved.json"));
  ASSERT_EQ(compare({"--from", "saved.json"}), 0) << outcome.err;
  const Json context = document()["context"];
  EXPECT_THAT(read_text(path("out.json")), HasSubstr("\"seed\": 18446744073709551615"));
  EXPECT_THAT(context["command_line"].string(),
              testing::EndsWith("--seed 18446744073709551615 'sleep 0' true"));
  EXPECT_THAT(context["kernel"].string(), testing::StartsWith("Linux "));
  EXPECT_GT(context["memory_bytes"].number(), 1e8);
  EXPECT_FALSE(context["turbo"].boolean());
  EXPECT_EQ(context["power_limits"].at(0)["long_term_watts"].number(), 45);
  EXPECT_TRUE(context["power_limits"].at(0)["short_term_watts"].is_null());

  compare({"--from", "old.csv", "new.csv"});
  EXPECT_TRUE(document()["context"]["kernel"].is_null() && document()["context"]["seed"].is_null());
}

TEST_F(Studying, TheTableAndTheFigureHaveEveryRunAndKeepNamesAsText) {
  ASSERT_EQ(
      compare({"--from", "old.csv", "new.csv", "--within", "tag", "-n", "a_b & 5%", "-n", "\\input{x} --<i>",
               "--export-latex", "t.tex", "--export-svg", "f.svg", "--export-markdown", "t.md"}),
      0)
      << outcome.err;
  const std::string table = read_text(path("t.tex"));
  EXPECT_THAT(table, HasSubstr(R"(small & a\_b \& 5\% & 6 & 10.004 $\pm$ 0.002 J & )"));
  EXPECT_THAT(table, HasSubstr(R"(& \textbackslash{}input\{x\} -{}-\textless{}i\textgreater{} & )"));
  EXPECT_THAT(table, HasSubstr(R"(& $-$1.00 & 0.00433 & less \\)"));
  EXPECT_THAT(read_text(path("t.md")), HasSubstr(R"(| small | a\_b \& 5% | 6 |)"));
  const std::string figure = read_text(path("f.svg"));
  EXPECT_EQ(figure.size() - joules::text::replace_all(figure, "<circle", "circle").size(), 24);
  EXPECT_THAT(figure, Not(HasSubstr("<i>")));
  std::filesystem::rename(path("out.json"), path("saved.json"));
  ASSERT_EQ(compare({"--from", "saved.json", "--within", "tag", "--export-latex", "g.tex", "--export-svg",
                     "g.svg"}),
            0);
  EXPECT_EQ(read_text(path("g.svg")), figure);
  EXPECT_EQ(read_text(path("g.tex")), table);
}

}  // namespace
}  // namespace test
