// The files are made up, in the layouts of real ones.
#include "support/comparison.hpp"
#include "text/strings.hpp"

namespace test {
namespace {

using joules::text::replace_all;

class OtherTools : public Comparing {
 protected:
  // The file is both sides.
  int read(const std::string& content, const Arguments& flags = {}) {
    machine.write("runs", content);
    return compare(Arguments{"--from", "runs", "runs"} + flags);
  }
  std::string refusal_of(const std::string& content, const Arguments& flags = {}) {
    EXPECT_EQ(read(content, flags), 125) << outcome.out;
    EXPECT_THAT(outcome.err, Not(testing::ContainsRegex("rename|name it like")));
    return outcome.err;
  }
  double mean(const std::string& metric) const { return contrast(metric)["mean"].number(); }

  // A table gives the same total as a spreadsheet in Germany saves it, with a title and empty rows.
  void expect_total_as_saved(const std::string& table, double joules) {
    const std::string german = replace_all(replace_all(table, ",", ";"), ".", ",");
    for (const std::string& content :
         {table, "\xEF\xBB\xBFSecond try\r\n;\r\n" + replace_all(german, "\n", ";\r\n") + ";\r\n",
          replace_all(table, ",", " \t ")}) {
      ASSERT_EQ(read(content), 0) << content << outcome.err;
      EXPECT_NEAR(contrast("total")["reference_mean"].number(), joules, 1e-9 * joules) << content;
    }
  }
};

const std::string bridge_header =
    "Delta,Time,CPU_USAGE_0,DRAM_ENERGY (J),PACKAGE_ENERGY (J),PP0_ENERGY (J)\n";

// Ten seconds, in which DRAM draws 1 W.
std::string bridge_rows(double first_joules, double watts, std::int64_t start_ms = 1'700'000'000'000) {
  std::string rows;
  for (std::int64_t second = 0; second <= 10; ++second) {
    const double joules = std::fmod(first_joules + watts * static_cast<double>(second), 262'144);
    rows += "1000," + std::to_string(start_ms + 1000 * second) + ",7.25," + std::to_string(1 + second) + "," +
            std::to_string(joules) + "," + std::to_string(2 * second) + "\n";
  }
  return rows;
}

TEST_F(OtherTools, AFileOfEnergiBridgeIsOneRunOfCumulativeCounters) {
  machine.write("a.csv", bridge_header + bridge_rows(9000, 9));
  machine.write("b.csv", bridge_header + bridge_rows(1000, 19));
  ASSERT_EQ(compare({"--from", "a.csv", "b.csv"}), 0) << outcome.err;
  EXPECT_EQ(contrast("total")["reference_mean"].number(), 100);
  EXPECT_EQ(mean("total"), 200);
  EXPECT_EQ(mean("seconds"), 10);
  EXPECT_EQ(contrast("total")["count"].number(), 1);
  expect_total_as_saved(bridge_header + bridge_rows(9000.5, 9), 100);
}

TEST_F(OtherTools, EnergiBridgesCountersWrapButDoNotFall) {
  ASSERT_EQ(read(bridge_header + bridge_rows(262'100, 9)), 0) << outcome.err;
  EXPECT_EQ(mean("package"), 90);
  read(bridge_header + replace_all(bridge_rows(9000, 9), "9045.000000", "3") + bridge_header +
       bridge_rows(1, 20));
  EXPECT_EQ(mean("package"), 200);
  EXPECT_EQ(contrast("dram")["count"].number(), 2);
  EXPECT_THAT(outcome.err, HasSubstr("package-0 is incomplete (line 8 has an impossible reading)"));
}

TEST_F(OtherTools, EnergiBridgesAppendedRunsAreToldApartOrLeftOut) {
  const auto run = [](std::int64_t ms, double watts) {
    return "0," + std::to_string(ms) + ",1,1,5,0\n" + bridge_rows(5, watts, ms);
  };
  ASSERT_EQ(read(bridge_header + run(1'700'000'000'000, 9) + run(1'700'000'011'000, 19)), 0) << outcome.err;
  EXPECT_EQ(mean("total"), 150);
  read(bridge_header + bridge_rows(5, 9) + bridge_rows(500, 9, 1'700'000'100'000));
  EXPECT_EQ(document()["comparisons"].size(), 0);
  EXPECT_THAT(outcome.err, HasSubstr("its Time jumps at line 13"));
}

TEST_F(OtherTools, EnergiBridgeOnOtherMachines) {
  read(
      "Delta,Time,CORE0_ENERGY (J),CPU_ENERGY (J),DRAM_ENERGY (J),GPU0_POWER (mWatts)\n"
      "0,1700000000000,1,195729400,0,10000\n2000,1700000002000,9,195729440,0,30000\n");
  EXPECT_EQ(mean("gpu"), 40);
  EXPECT_EQ(mean("total"), 80);
  EXPECT_EQ(document()["metric"].string(), "total");
  read("Delta,Time,SYSTEM_POWER (Watts)\n0,1700000000000,6\n500,1700000000500,6\n500,1700000002000,10\n");
  EXPECT_EQ(mean("total"), 15);
}

TEST_F(OtherTools, WhatEnergiBridgeGotWrongIsRefused) {
  EXPECT_THAT(
      refusal_of(bridge_header + "0,1700000000000,1,1,801648789,1\n200,1700000001000,1,2,801868789,2\n"),
      HasSubstr("before 0.0.7"));
  EXPECT_THAT(
      refusal_of(bridge_header + "0,1700000000000,1,1,801.648789,1\n200,1700000001000,1,2,801.868789,2\n"),
      HasSubstr("before 0.0.7"));
  EXPECT_THAT(refusal_of(bridge_header + "0,1.7E+12,1,1,5,1\n200,1.7E+12,1,2,9,2\n"),
              HasSubstr("has rounded"));
  EXPECT_THAT(refusal_of(bridge_header + "0,1700000000,1,1,5,1\n200,1700000001,1,2,9,2\n"),
              HasSubstr("is in seconds"));
}

TEST_F(OtherTools, AScriptsUncorrectedWrapIsNamed) {
  std::string table = "__run_id,__done,energy\n";
  for (const char* joules : {"12083", "250060", "12090", "12070", "12100"})
    table += "run_0_repetition_0,DONE," + std::string(joules) + "\n";
  read(table);
  EXPECT_THAT(outcome.err, HasSubstr("looks like a counter's wrap"));
}

TEST_F(OtherTools, AClocksReadingIsNoDuration) {
  EXPECT_THAT(refusal_of("Time,package-0_joules\n1700000000000,9000\n1700000001000,9009\n"),
              HasSubstr("runs line 2 (row 1): a run of 1700000000000 s would take years"));
  EXPECT_THAT(refusal_of(R"({"seconds": 1.7e9, "domains": []})"), HasSubstr("would take years"));
  EXPECT_THAT(refusal_of("Time,PACKAGE_ENERGY (J)\n1700000000000,9000\n"),
              HasSubstr("rather than a counter's reading"));
}

const std::string carbon_header =
    "timestamp,project_name,run_id,duration,emissions,cpu_energy,gpu_energy,ram_energy,energy_consumed,pue\n";

TEST_F(OtherTools, CodeCarbonIsInKilowattHoursAndEstimatedAndItsFlushesAreOneRun) {
  const std::string table =
      carbon_header +
      "x,old,1,5,0,0.0001,0,0.0001,0.0002,1.0\nx,old,1,10,0,0.0003,0,0.0002,0.0005,1.0\n"
      "x,new,2,10,0,0.0001,0,0.0001,0.0002,1.0\nx,old,3,10,0,0.0013,0,0.0002,0.0015,1.0\n";
  machine.write("emissions.csv", table);
  ASSERT_EQ(compare({"--from", "emissions.csv"}), 0) << outcome.err;
  EXPECT_EQ(contrast("total")["name"].string(), "new");
  EXPECT_EQ(contrast("total")["reference_count"].number(), 2);
  EXPECT_NEAR(mean("total"), 720, 1e-9);
  EXPECT_NEAR(mean("dram"), 360, 1e-9);
  EXPECT_EQ(contrast("total")["quality"].string(), "estimated");
  EXPECT_THAT(outcome.err, HasSubstr("its file does not say what it measured"));
  expect_total_as_saved(table, 3600);

  read(carbon_header + "x,a,1,5,0,0.1,0,0.1,0.2,1.5\n");
  EXPECT_THAT(outcome.err, HasSubstr("a factor of 1.5"));
  EXPECT_THAT(refusal_of(carbon_header + "x,a,1,5,0,0.00,0,0.00,0.01,1\n"), HasSubstr("do not add up"));
}

TEST_F(OtherTools, CodeCarbonsTasksShareARunIdAndAreNotCumulative) {
  ASSERT_EQ(read("task_name,project_name,run_id,duration,energy_consumed\nload,p,1,1,0.001\nfit,p,1,3,0.004\n"
                 "load_0123abcd-0000-4000-8000-0123456789ab,p,1,1,0.003\n",
                 {"--within", "task_name"}),
            0)
      << outcome.err;
  EXPECT_EQ(contrast("total")["within"]["task_name"].string(), "load");
  EXPECT_NEAR(mean("total"), 7200, 1e-9);
  read("task_name,project_name,run_id,duration,energy_consumed\ncount,p,1,1,0.001\nTotal,,,1,0.001\n");
  EXPECT_EQ(contrast("total")["count"].number(), 1);
}

// Two algorithms at two sizes, shuffled. The energy is 10 J for each combination's number from 1, and 1 J for
// each repetition.
std::string run_table(const std::string& measures, const std::string& more_cells = "") {
  std::string table = "__run_id,__done,algorithm,size,avg_cpu," + measures + "\n";
  for (int repetition = 0; repetition < 3; ++repetition) {
    for (const int combination : {3, 0, 2, 1}) {
      table += "run_" + std::to_string(combination) + "_repetition_" + std::to_string(repetition) + ",DONE," +
               (combination < 2 ? "heap," : "quick,") + (combination % 2 == 0 ? "10," : "20,") +
               std::to_string(repetition) + ".5," + std::to_string(10 * (combination + 1) + repetition) +
               more_cells + "\n";
    }
  }
  return table;
}

TEST_F(OtherTools, ExperimentRunnersFactorsEndWhereItsResultsBegin) {
  machine.write("study/run_table.csv", run_table("package_energy,dram_energy,execution_time_ms", ",0,1500") +
                                           "run_1_repetition_3,TODO,heap,20, , , , \n");
  machine.write("study/metadata.json", "{}");
  ASSERT_EQ(compare({"--from", "study", "--within", "size"}), 0) << outcome.err;
  EXPECT_EQ(contrast("total")["reference"].string(), "heap, size = 10");
  EXPECT_EQ(contrast("total")["ratio"].number(), 31.0 / 11);
  EXPECT_EQ(mean("seconds"), 1.5);
  EXPECT_EQ(document()["results"].size(), 4);
  EXPECT_THAT(outcome.err, HasSubstr("1 run not DONE"));
  expect_total_as_saved(run_table("energy (J)"), 11);
}

TEST_F(OtherTools, AnOldRunTableHasNoRepetitionsInItsIds) {
  std::string table = "__run_id,__done,tool,repetition,energy_kj\n";
  for (int run = 0; run < 6; ++run) {
    table += "run_" + std::to_string(run) + ",DONE," + (run < 3 ? "a," : "b,") + std::to_string(run % 3) +
             "," + std::to_string(run) + "\n";
  }
  machine.write("t.csv", table);
  ASSERT_EQ(compare({"--from", "t.csv"}), 0) << outcome.err;
  EXPECT_EQ(mean("total"), 4000);
}

TEST_F(OtherTools, AStudysOwnColumnsAreNeverGuessed) {
  EXPECT_THAT(refusal_of(run_table("energy_usage")), HasSubstr("--column energy_usage=total:J"));
  EXPECT_THAT(refusal_of(run_table("energy_j,codecarbon__energy_consumed", ",1")),
              HasSubstr("may be the total"));
  EXPECT_THAT(refusal_of(run_table("package_energy", "00000")), HasSubstr("added up the counter's readings"));
  EXPECT_THAT(refusal_of(run_table("energy_j,runtime", "00000,1")), HasSubstr("which is impossible"));
  ASSERT_EQ(read(run_table("energy_usage"), {"--column", "energy_usage=total:mJ:estimated"}), 0)
      << outcome.err;
  EXPECT_NEAR(contrast("total")["reference_mean"].number(), 0.011, 1e-12);
  EXPECT_EQ(contrast("total")["quality"].string(), "estimated");
}

TEST_F(OtherTools, AnyTableIsReadOnceItsColumnsAreStated) {
  machine.write(
      "t.csv",
      "Language,Input,wall,CPU (J),card\nC,a,500,10,1\nGo,a,700,30,3\nC,b,900,20,2\nGo,b,900,20,2\n");
  const Arguments stated = {
      "--from",          "t.csv",      "--within",        "input",    "--column",
      "language=factor", "--column",   "wall=seconds:ms", "--column", "CPU (J)=package:J",
      "--column",        "card=gpu:kJ"};
  ASSERT_EQ(compare(stated), 0) << outcome.err;
  EXPECT_EQ(mean("total"), 3030);
  EXPECT_EQ(mean("gpu"), 3000);
  EXPECT_EQ(mean("seconds"), 0.7);
  EXPECT_THAT(refusal(stated + Arguments{"--column", "ram=dram:J"}), HasSubstr("has a column 'ram'"));
  EXPECT_THAT(refusal(stated + Arguments{"--column", "card=gpu:MJ"}), HasSubstr("expected NAME=factor"));

  std::string counter = "reading\n";
  for (int row = 0; row < 10; ++row) counter += std::to_string(9000 + row) + "\n";
  read(counter, {"--column", "reading=total:J"});
  EXPECT_THAT(outcome.err, HasSubstr("rises in every row"));
}

TEST_F(OtherTools, MillisecondsUnderTimeAreNoticedAndCanBeStated) {
  const std::string table = "Time,package-0,\n1500,30000000,\n";
  read(table);
  EXPECT_THAT(outcome.err, HasSubstr("if the time is in milliseconds"));
  ASSERT_EQ(read(table, {"--column", "Time=seconds:ms"}), 0) << outcome.err;
  EXPECT_EQ(mean("seconds"), 1.5);
  EXPECT_EQ(mean("total"), 30);
}

TEST_F(OtherTools, PerfStatInEachOfItsLayouts) {
  const std::string start = "# started on Thu Jan  1 00:00:00 2026\n\n";
  const std::string plain =
      "18.50,Joules,power/energy-pkg/,4000000000,100.00,,\n1.50,Joules,power/energy-ram/"
      ",4000000000,100.00,,\n"
      "9.00,Joules,power/energy-cores/,4000000000,100.00,,\n<not "
      "supported>,Joules,power/energy-psys/,0,100.00,,\n"
      "77,,cycles,2000000000,100.00,,\n2000000000,ns,duration_time,2000000000,100.00,,\n";
  std::string by_socket;
  for (const char* line : {"1.000000000,S0,1,4.25", "1.000000000,S1,1,5.25", "2.000000000,S0,1,5.25",
                           "2.000000000,S1,1,5.25", "summary,S0,1,9.50"})
    by_socket += "   " + std::string(line) + ",Joules,power/energy-pkg/,1000000000,100.00,,\n";
  for (const std::string& run : {start + plain, plain, replace_all(plain, ".", ","), by_socket}) {
    ASSERT_EQ(read(run + run), 0) << run << outcome.err;
    EXPECT_EQ(mean("total"), 20) << run;
    EXPECT_EQ(mean("seconds"), 2) << run;
    EXPECT_EQ(contrast("total")["count"].number(), 2) << run;
  }
  expect_total_as_saved(plain, 20);

  read("18.50,Joules,power/energy-pkg/,0.75%,4000000000,100.00,,\n");
  EXPECT_TRUE(runs(0).at(0)["seconds"].is_null());
  EXPECT_THAT(outcome.err, testing::ContainsRegex("mean of `perf stat -r`.*add `-e duration_time`"));
  EXPECT_THAT(refusal_of(plain + "1,2,3,4.5,Joules,power/energy-pkg/,4,100.00,,\n"), HasSubstr("line 7"));
}

std::string repetition(const std::string& name, int iterations, const std::string& rest) {
  return R"({"name": ")" + name + R"(", "run_type": "iteration", "iterations": )" +
         std::to_string(iterations) + R"(, "real_time": 5, "time_unit": "us", )" + rest + "},";
}

std::string benchmarks(const std::string& rows) {
  return R"({"context": {}, "benchmarks": [)" + rows +
         R"({"name": "sort/8_mean", "run_type": "aggregate", "iterations": 2, "real_time": 9, "J/iter": 9}]})";
}

TEST_F(OtherTools, GoogleBenchmarksRepetitionsAreRunsPerIteration) {
  const auto file = [](const std::string& joules) {
    return benchmarks(repetition("sort/8", 1000, R"("J/iter": )" + joules) +
                      repetition("sort/8", 4000, R"("J/iter": )" + joules) +
                      repetition("sort/8", 10, R"("J/iter": NaN, "label": "energy unavailable")") +
                      repetition("sort/8", 10, R"("J/iter": 1e-9, "label": "energy incomplete")") +
                      repetition("NaN/8", 10, R"("J/iter": 1, "estimated": 1)"));
  };
  machine.write("old.json", file("0.5"));
  machine.write("new.json", file("0.25"));
  ASSERT_EQ(compare({"--from", "old.json", "new.json", "--within", "benchmark"}), 0) << outcome.err;
  EXPECT_EQ(mean("total"), 0.25);
  EXPECT_EQ(contrast("total")["count"].number(), 2);
  EXPECT_NEAR(mean("seconds"), 5e-6, 1e-15);
  EXPECT_THAT(outcome.out, testing::ContainsRegex("NaN/8 +new.json .* estimated"));
  ASSERT_EQ(compare({"--from", "old.json", "--within", "arguments"}), 0) << outcome.err;
  EXPECT_EQ(contrast("total")["ratio"].number(), 2);

  EXPECT_THAT(refusal_of(benchmarks("")), HasSubstr("no single repetitions"));
  EXPECT_EQ(read(benchmarks(repetition("f", 1, R"("error_occurred": true)")), {"--fail-above", "5%"}), 1);
}

TEST_F(OtherTools, HyperfineGivesTheTimeAndItsParameters) {
  const auto result = [](const std::string& command, const std::string& size, const std::string& rest) {
    return R"({"command": ")" + command + " " + size + R"(", "parameters": {"n": ")" + size +
           R"("}, "times": )" + rest + "}";
  };
  machine.write("h.json", R"({"results": [)" + result("old", "1", "[1, 3]") + "," +
                              result("new", "1", "[1, 1]") + "," + result("old", "2", "[4, 4]") + "," +
                              result("new", "2", R"([5, 7], "exit_codes": [0, null])") + "]}");
  ASSERT_EQ(compare({"--from", "h.json", "--within", "n", "--reference", "new {n}"}), 0) << outcome.err;
  EXPECT_EQ(document()["metric"].string(), "seconds");
  EXPECT_EQ(document()["comparisons"].at(1)["reference"].string(), "new 2");
  EXPECT_EQ(document()["comparisons"].at(1)["ratio"].number(), 4.0 / 6);
  EXPECT_EQ(compare({"--from", "h.json", "--within", "n", "--fail-above", "500%"}), 1);
  EXPECT_THAT(outcome.err, HasSubstr("1 run of 'new 2' failed"));
}

TEST_F(OtherTools, EachResultFolderOfJoularjxIsARun) {
  for (const auto& [folder, joules] :
       {std::pair("old/7-1700000000000", "10"), std::pair("old/8-1700000009000", "20"),
        std::pair("new/9-1700000020000", "40")})
    machine.write(folder + std::string("/all/total/methods/m.csv"),
                  "a.B.c,1.0000\na.B.d," + std::string(joules) + "\n");
  for (const Arguments& sides : {Arguments{"old", "new"}, Arguments{"old/*", "new/9-1700000020000"}}) {
    ASSERT_EQ(compare(Arguments{"--from"} + sides), 0) << outcome.err;
    EXPECT_EQ(contrast("program")["reference_mean"].number(), 16);
    EXPECT_EQ(mean("program"), 41);
    EXPECT_THAT(outcome.err, HasSubstr("only the JVM's share"));
  }
}

}  // namespace
}  // namespace test
