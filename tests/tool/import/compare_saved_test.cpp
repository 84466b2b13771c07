#include "support/comparison.hpp"

namespace test {
namespace {

const std::string header = "Time,core-0,dram-0,nvidia_gpu_0,package-0,package-1,\n";

// Two packages of `joules` in all, 2 J of DRAM and 3 J of GPU.
std::string row(double joules) {
  return "2.5,900000,2000000,3000," + std::to_string(std::llround(joules * 1e6) - 1000000) + ",1000000,\n";
}
std::string rows(double joules, double step = 0.1, int count = 10) {
  std::string text;
  for (int index = 0; index < count; ++index) text += row(joules + step * index);
  return text;
}

class CompareSaved : public Comparing {
 protected:
  void SetUp() override { machine.write("a.csv", header + rows(100)); }
  int compare_with(const std::string& content, const Arguments& flags = {}) {
    machine.write("b.csv", content);
    return compare(Arguments{"--from", "a.csv", "b.csv"} + flags);
  }
  std::string refusal_of(const std::string& content, const Arguments& flags = {}) {
    machine.write("b.csv", content);
    return refusal(Arguments{"--from", "a.csv", "b.csv"} + flags);
  }
  double mean(const std::string& metric) const { return contrast(metric)["mean"].number(); }
};

TEST_F(CompareSaved, KnowsCppJoulesUnitsAndLeavesPartsOutOfTheTotal) {
  ASSERT_EQ(compare_with(header + rows(50), {"--paired"}), 0) << outcome.err;
  EXPECT_NEAR(mean("package"), 50.45, 1e-9);
  EXPECT_EQ(mean("dram"), 2);
  EXPECT_EQ(mean("gpu"), 3);
  EXPECT_NEAR(mean("total"), 55.45, 1e-9);
  EXPECT_NEAR(contrast("package")["ratio"].number(), 50.45 / 100.45, 1e-12);
  EXPECT_EQ(contrast("package")["p_value"].number(), 2.0 / 1024);
  EXPECT_EQ(contrast("package")["p_adjusted"].number(), 5 * 2.0 / 1024);
  EXPECT_EQ(verdict("package"), "less");
  EXPECT_EQ(verdict("seconds"), "same");
  EXPECT_EQ(document()["kind"].string(), "compare");
  EXPECT_THAT(outcome.out, HasSubstr("'b.csv' uses 47.4 % less energy in total"));
  EXPECT_EQ(outcome.err, "");
}

TEST_F(CompareSaved, AWrapIsLeftOutOnlyOfTheMetricsThatNeedIt) {
  compare_with(header + rows(50, 0, 8) + "1.5,1,2000000,3000,-250000000000,1000000,\n" +
                   "1.5,1,N/A,3000,58000000,1000000,\n",
               {"--paired"});
  EXPECT_NEAR(mean("package"), 51, 1e-9);
  EXPECT_NEAR(contrast("package")["reference_mean"].number(), 100.45, 1e-9);
  EXPECT_EQ(contrast("package")["pairs"].number(), 9);
  EXPECT_EQ(contrast("total")["p_value"].number(), 2.0 / 256);
  EXPECT_EQ(contrast("gpu")["count"].number(), 10);
  EXPECT_THAT(outcome.err, HasSubstr("b.csv line 10 (row 9): package-0"));
  EXPECT_THAT(outcome.err, HasSubstr("b.csv line 11 (row 10): dram-0"));
}

TEST_F(CompareSaved, AFrozenCounterIsNoSavingAndAGateNeedsEveryDomain) {
  compare_with(header + rows(50, 0, 9) + "1.5,1,2000000,3000,0,1000000,\n");
  EXPECT_NEAR(mean("package"), 50, 1e-9);
  EXPECT_THAT(outcome.err,
              HasSubstr("(row 10): package-0 is unavailable (it is 0, which means a frozen counter)"));

  const std::string without_cpu = "Time,dram-0,package-0,\n1,2000000,0,\n1,2000001,N/A,\n";
  machine.write("a.csv", without_cpu);
  compare_with(without_cpu);
  EXPECT_EQ(document()["metric"].string(), "seconds");
  compare_with(without_cpu, {"--metric", "total"});
  EXPECT_THAT(outcome.out, HasSubstr("(incomplete; 95 % interval"));
  EXPECT_THAT(refusal_of(without_cpu, {"--metric", "total", "--fail-above", "5%"}),
              HasSubstr("total lacks a domain"));
}

TEST_F(CompareSaved, RunsShorterThanTheirCountersStepsSaySo) {
  compare_with(header + "0.0005,0,0,0,0,0,\n0.0005,1,20,0,9000,9000,\n");
  EXPECT_EQ(contrast("package")["quality"].string(), "unresolved");
  EXPECT_EQ(contrast("package")["count"].number(), 2);
  EXPECT_THAT(outcome.err, HasSubstr("near the resolution of nvidia_gpu_0"));
}

TEST_F(CompareSaved, FilesAsPeopleSaveThemGiveTheSameResult) {
  const std::string clean = "Time,package-0,\n1.5,50000000,\n2.25,52000000,\n";
  std::string utf16 = "\xFF\xFE";
  for (const char c : clean) utf16 += {c, '\0'};
  machine.write("a.csv", clean);
  for (const std::string& content : std::vector<std::string>{
           utf16, "Time;package-0\n1,5;50000000\n2,25;52000000",
           "Time;package-0\n1,500;50.000.000\n2,250;52.000.000\n",
           "Time\tpackage-0\n1,5\t50\u00a0000\u00a0000\n2,25\t5,2E+07\n",
           "\xEF\xBB\xBFTIME,Package-0\r\n\r\n1.5,50000000\r\n,\r\n2.25,52000000\r\n",
           "Energy, second try\n\n\"Time\", \"package-0\"\r\"1.5\",\"50,000,000\"\r2.25, 52000000.0\r",
           "Time,package-0,\n1.5,50000000,\n\xEF\xBB\xBFpackage-0,Time,\n52000000,2.25,\n",
           "run,Time,package-0\n-,-,-\n1,1.5,50000000\n2,2.25,52000000\nTotal,3.75,102000000\n",
           "run,Time,package-0\n1,1.5,50000000\n2,2.25,52000000\nStd. Dev.,0.5,1414213\nMin,1.5,50000000\n",
           "run,Time,package-0,note\n1,1.5,50000000,cold\n2,2.25,52000000,\nTotal,3.75,102000000,both\n",
           "timestamp;tag;duration;package_0\n17.5;sort;1.5;50000000.0\n19.5;sort;2.25;52000000.0\n"}) {
    ASSERT_EQ(compare_with(content), 0) << content << outcome.err;
    EXPECT_EQ(mean("package"), 51) << content;
    EXPECT_EQ(mean("seconds"), 1.875) << content;
  }
}

TEST_F(CompareSaved, WhatCannotBeReadGetsAMessageThatNamesTheCause) {
  EXPECT_THAT(refusal_of(""), HasSubstr("'b.csv' has no header"));
  EXPECT_THAT(refusal_of("time,power\n1,7\n"), HasSubstr("has no header"));
  EXPECT_THAT(refusal_of(header), HasSubstr("no runs"));
  EXPECT_THAT(refusal_of(row(1) + header + row(1)), HasSubstr("line 1: there are numbers above the header"));
  EXPECT_THAT(refusal_of(header + row(1) + "1.5,90"), HasSubstr("line 3: it has 2 cells"));
  EXPECT_THAT(refusal_of(header + row(1) + "1.5,9,2,3,7,10"), HasSubstr("line 3: the file seems cut off"));
  EXPECT_THAT(refusal_of("Time,package-0\n1,5,7000\n"), HasSubstr("decimal commas"));
  EXPECT_THAT(refusal_of("Time;package-0\n1,234;7000\n"),
              HasSubstr("'1,234' may have decimals or thousands"));
  EXPECT_THAT(refusal_of("Time,package-0\n1,7 J\n"), HasSubstr("line 2: '7 J' is not a number"));
  EXPECT_THAT(refusal_of("Time,package-0\nseconds,J\n1,7\n"), HasSubstr("line 2: 'seconds' is not a number"));
  EXPECT_THAT(refusal_of("Time,package-0\n#DIV/0!,7\n"), HasSubstr("'#DIV/0!' is not a number"));
  EXPECT_THAT(refusal_of("Time,package-0 (J)\n1,7\n"), HasSubstr("the unit of the column"));
  EXPECT_THAT(refusal_of("Time,package-0,package_0\n1,7,7\n"), HasSubstr("repeats"));
  EXPECT_THAT(refusal_of(header + rows(1, 1, 9), {"--paired"}), HasSubstr("has 10 and 'b.csv' has 9"));
  EXPECT_THAT(refusal_of(header + rows(1), {"--cooldown", "1"}), HasSubstr("leave it out with --from"));
  EXPECT_THAT(refusal({"--from", "a.csv", "none.csv"}), HasSubstr("cannot read 'none.csv'"));
  EXPECT_THAT(refusal({"--from", "a.csv"}), HasSubstr("two sets of runs"));
}

TEST_F(CompareSaved, OneRowFilesMakeASideByFolderOrByPattern) {
  Arguments expanded = {"--from"};
  for (const auto& [side, joules] : {std::pair("old", 10), std::pair("new", 20)}) {
    for (int run = 0; run < 3; ++run) {
      expanded.push_back(side + ("/run" + std::to_string(run)) + ".csv");
      machine.write(expanded.back(), header + row(joules + run));
    }
  }
  for (const Arguments& arguments : {{"--from", "old", "new/"}, {"--from", "old/*", "new/*"}, expanded}) {
    ASSERT_EQ(compare(arguments), 0) << outcome.err;
    EXPECT_EQ(contrast("package")["reference_mean"].number(), 11);
    EXPECT_EQ(mean("package"), 21);
    EXPECT_THAT(outcome.err, HasSubstr("too few runs"));
  }
  EXPECT_THAT(refusal({"--from", "old/run0.csv", "old/run1.csv", "old/run2.csv"}),
              HasSubstr("quoted pattern"));
  Arguments by_level = {"1-O2", "2-O2", "3-O2", "1-O3", "2-O3", "3-O3"};
  for (const std::string& name : by_level) machine.write(name, header + row(10));
  EXPECT_THAT(refusal(Arguments{"--from"} + by_level), HasSubstr("quoted pattern"));
  std::sort(by_level.begin(), by_level.end());
  EXPECT_THAT(refusal(Arguments{"--from"} + by_level), HasSubstr("quoted pattern"));
}

TEST_F(CompareSaved, PyJoulesTagsAreSeriesOfTheirOwn) {
  machine.write("tags.csv",
                "timestamp;tag;duration;package_0;nvidia_gpu_0\n"
                "1;load;1;1000000;5\n2;sort;1;7000000;20\n3;load;1;3000000;5\n4;sort;1;9000000;40\n");
  ASSERT_EQ(compare({"--from", "tags.csv"}), 0) << outcome.err;
  EXPECT_EQ(contrast("package")["name"].string(), "sort");
  EXPECT_EQ(contrast("package")["ratio"].number(), 4);
  EXPECT_DOUBLE_EQ(mean("gpu"), 0.03);
  compare({"--from", "a.csv", "tags.csv"});
  EXPECT_THAT(outcome.err, HasSubstr("'tags.csv' has 2 different tags"));
}

TEST_F(CompareSaved, EachOfOurOwnFormatsGivesTheSameNumbers) {
  machine.add_package(0, {.watts = 20});
  machine.start();
  run_joules({"run", "--export-json", path("run.json"), "--export-csv", path("run.csv"), "sleep", "0.1"});
  ASSERT_EQ(compare({"--from", "run.json", "run.csv"}), 0) << outcome.err;
  for (const char* metric : {"total", "program", "seconds"})
    EXPECT_EQ(mean(metric), contrast(metric)["reference_mean"].number());

  const joules::Measurement measurement = joules::measure([] { sleep_seconds(0.1); });
  machine.write("twice.json", measurement.to_json() + measurement.to_json());
  machine.write("twice.csv", measurement.to_csv() + measurement.to_csv());
  ASSERT_EQ(compare({"--from", "twice.json", "twice.csv"}), 0) << outcome.err;
  EXPECT_EQ(mean("total"), measurement.joules());
  EXPECT_EQ(verdict("total"), "same");
}

TEST_F(CompareSaved, AGpuThatWasHiddenFromTheJobStaysOutOfTheTotal) {
  machine.add_package(0, {.watts = 20});
  machine.add_gpu(100);
  machine.add_gpu(200);
  machine.set_variable("CUDA_VISIBLE_DEVICES", "0");
  machine.start();
  run_joules({"run", "--export-json", path("run.json"), "--export-csv", path("run.csv"), "sleep", "0.3"});
  EXPECT_THAT(read_text(path("run.csv")), HasSubstr("nvidia_gpu_1_in_total"));
  ASSERT_EQ(compare({"--from", "run.json", "run.csv"}), 0) << outcome.err;
  EXPECT_EQ(mean("total"), contrast("total")["reference_mean"].number());
  EXPECT_EQ(mean("gpu"), Json::load(path("run.json"))["domains"].named("nvidia_gpu_0")["joules"].number());
  EXPECT_THAT(outcome.err, Not(HasSubstr("which GPUs")));
}

TEST_F(CompareSaved, AnExternalMeterBesideTheEstimateIsALogOfGpus) {
  const std::string run = "Time,estimated-cpu,external,\n2,30000000,500000000,\n";
  machine.write("a.csv", run);
  ASSERT_EQ(compare_with(run), 0) << outcome.err;
  EXPECT_EQ(mean("total"), 530);
  EXPECT_EQ(mean("gpu"), 500);
}

TEST_F(CompareSaved, AMeterThatStoodInForAnUnreadablePackageIsTheTotal) {
  const std::string start =
      "seconds,joules,external_joules,external_in_total,package-0_joules,package-0_in_total\n2,80,80,";
  machine.write("a.csv", start + "true,N/A,false\n");
  ASSERT_EQ(compare_with(start + "TRUE,N/A,FALSE\n"), 0) << outcome.err;
  EXPECT_EQ(mean("total"), 80);
  EXPECT_EQ(contrast("total")["quality"].string(), "measured");
  EXPECT_THAT(refusal_of(start + "maybe,N/A,false\n"), HasSubstr("write true or false"));
}

TEST_F(CompareSaved, WarnsWhereATableCannotSayWhichGpusCount) {
  for (const char* content : {"Time,nvidia_gpu_0,nvidia_gpu_1,package-0,\n1,5,7,9000000,\n",
                              "Time,external,nvidia_gpu_0,\n1,9000000,5,\n"}) {
    ASSERT_EQ(compare_with(content), 0) << outcome.err;
    EXPECT_THAT(outcome.err, HasSubstr("does not say which GPUs")) << content;
  }
}

TEST_F(CompareSaved, AMeterOfUnknownExtentIsInNoMetric) {
  machine.write("a.csv", "Time,emi-gpu,package-0,\n1,5000000,7000000,\n");
  const char* saved = "domain,joules,seconds,in_total\nemi-gpu,5,1,false\npackage-0,7,1,true\ntotal,7,1,\n";
  ASSERT_EQ(compare_with(saved), 0) << outcome.err;
  EXPECT_EQ(mean("total"), 7);
  EXPECT_EQ(contrast("total")["reference_mean"].number(), 7);
}

TEST_F(CompareSaved, UnlikeRunsAreNotComparedSilently) {
  compare_with("Time,estimated-cpu,\n1.5,7000000,\n1.5,7100000,\n");
  EXPECT_THAT(outcome.err, HasSubstr("total is not compared"));
  EXPECT_EQ(document()["comparisons"].size(), 1);

  const auto saved = [](const std::string& context) {
    return R"({"seconds": 1, "domains": [], "context": )" + context + "}";
  };
  machine.write("x.json", saved(R"({"sources": ["powercap"], "baseline_watts": 9})"));
  machine.write("y.json", saved(R"({"sources": ["perf"]})"));
  compare({"--from", "x.json", "y.json"});
  EXPECT_THAT(outcome.err, HasSubstr("sources differ (perf; powercap)"));
  EXPECT_THAT(outcome.err, HasSubstr("baselines differ"));
}

TEST_F(CompareSaved, WarnsOfAnOutlierAndOfABusyMachine) {
  compare_with(header + rows(50, 0.1, 9) + row(80));
  EXPECT_THAT(outcome.err, HasSubstr("b.csv line 11 (row 10) is an outlier"));

  machine.write("busy.json", R"({"seconds": 1, "ledger": {"other": 4, "gpu": 0}, "domains": [
      {"name": "package-0", "kind": "package", "joules": 10, "quality": "measured", "in_total": true}]})");
  compare({"--from", "busy.json", "busy.json"});
  EXPECT_THAT(outcome.err, HasSubstr("the machine was busy"));
}

TEST_F(CompareSaved, TheGateFailsOnlyBeyondNoiseAndSaysWhenItCannotTell) {
  const Arguments gate = {"--fail-above", "5%"};
  EXPECT_EQ(compare_with(header + rows(110), gate), 1);
  EXPECT_THAT(outcome.err, HasSubstr("GATE FAILED"));
  EXPECT_EQ(document()["gate"]["outcome"].string(), "failed");
  EXPECT_EQ(compare_with(header + rows(110), gate + Arguments{"--metric", "seconds"}), 0);
  EXPECT_EQ(compare_with(header + rows(103), gate), 0);
  EXPECT_THAT(outcome.err, HasSubstr("gate passed"));
  EXPECT_EQ(compare_with(header + rows(65, 10), gate), 0);
  EXPECT_THAT(outcome.err, HasSubstr("TOO NOISY TO TELL"));
  EXPECT_THAT(refusal_of(header + rows(110), gate + Arguments{"--metric", "program"}),
              HasSubstr("cannot judge"));
  EXPECT_THAT(refusal_of(header + rows(110), {"--fail-above", "0.05"}), HasSubstr("such as 5%"));
}

TEST_F(CompareSaved, TheMarginDecidesWhatIsTheSame) {
  compare_with(header + rows(103));
  EXPECT_EQ(verdict("package"), "more");
  compare_with(header + rows(103), {"--margin", "5%"});
  EXPECT_EQ(verdict("package"), "same");
  compare_with(header + rows(55, 10));
  EXPECT_EQ(verdict("package"), "inconclusive");
}

TEST_F(CompareSaved, NamesStayTextInEveryExport) {
  compare_with(header + rows(50), {"-n", "=A1", "-n", "<b>|\x1b", "--export-csv", "out.csv",
                                   "--export-markdown", "out.md", "--energy-unit", "kJ"});
  EXPECT_THAT(read_text(path("out.csv")), HasSubstr(",'=A1,dram,J,measured,10,2,0,10,2,0,1,1,1,rank-sum,"));
  EXPECT_THAT(read_text(path("out.md")), HasSubstr(R"('\<b\>\|\\x1b' against)"));
  EXPECT_THAT(read_text(path("out.md")), HasSubstr("| dram | 0.002000 ± 0.000000 kJ |"));
  EXPECT_THAT(outcome.out, Not(HasSubstr("\x1b")));
}

TEST_F(CompareSaved, TheEstimateBesideUnreadableCountersIsWhatTheGateJudges) {
  const auto file = [](int joules) {
    std::string text = "Time,dram-0,estimated-cpu,package-0,psys,\n";
    for (int run = 0; run < 10; ++run)
      text += "1.5,N/A," + std::to_string(joules * 1'000'000 + 1000 * run) + ",N/A,N/A,\n";
    return text;
  };
  machine.write("a.csv", file(10));
  EXPECT_EQ(compare_with(file(20), {"--fail-above", "5%"}), 1) << outcome.err;
  EXPECT_EQ(document()["metric"].string(), "total");
  EXPECT_EQ(contrast("total")["quality"].string(), "estimated");
  EXPECT_NEAR(contrast("total")["ratio"].number(), 2, 1e-3);
}

TEST_F(CompareSaved, ACounterThatFailedInOneRunGetsNoStandInThere) {
  for (const std::string side : {"old", "new"}) {
    for (int run = 0; run < 6; ++run)
      machine.write(side + "/" + std::to_string(run) + ".csv",
                    std::string("Time,package-0,psys,\n1,") + (run == 2 ? "N/A" : "7000000") + ",9000000,\n");
  }
  ASSERT_EQ(compare({"--from", "old", "new"}), 0) << outcome.err;
  EXPECT_EQ(mean("total"), 7);
  EXPECT_EQ(contrast("total")["count"].number(), 5);
}

TEST_F(CompareSaved, ADomainOfALaterVersionIsRead) {
  const std::string as_run =
      "exit_status,seconds,joules,package-0_joules,package-0_in_total,npu_gpu_0_joules,npu_gpu_0_quality,npu_"
      "gpu_0_in_total,fan-0_joules,fan-0_in_total\n0,1,12,7,true,5,estimated,true,1,false\n";
  const std::string as_measurement =
      "domain,kind,joules,seconds,quality,in_total\nfan-0,part,1,1,measured,false\nnpu_gpu_0,gpu,5,1,"
      "estimated,true\npackage-0,package,7,1,measured,true\ntotal,,12,1,estimated,\n";
  for (const std::string& content : {as_run, as_measurement}) {
    machine.write("a.csv", content);
    ASSERT_EQ(compare_with(content), 0) << outcome.err;
    EXPECT_EQ(mean("total"), 12);
    EXPECT_EQ(mean("package"), 7);
    EXPECT_EQ(contrast("total")["quality"].string(), "estimated");
    EXPECT_EQ(outcome.err.find("does not know the domain 'npu_gpu_0'") != std::string::npos,
              content == as_run);
  }
  EXPECT_EQ(mean("gpu"), 5);

  // A tracker's file gives neither the unit nor the extent.
  machine.write("a.csv", "Time,npu_gpu_0,package-0,\n1,5000,7000000,\n");
  ASSERT_EQ(compare({"--from", "a.csv", "a.csv"}), 0) << outcome.err;
  EXPECT_EQ(mean("total"), 7);
  EXPECT_THAT(outcome.err, HasSubstr("the column 'npu_gpu_0' is ignored"));
}

}  // namespace
}  // namespace test
