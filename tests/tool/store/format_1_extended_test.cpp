// The files in tests/format-1-extended have the fields and kinds that format 1 gained after its first files,
// in tests/format-1. They were written on the simulated machine, and NAME.json is the report of NAME.joules.
// They are never made anew: every later version must open them with the same values.
#include <regex>
#include <set>

#include "store/result_json.hpp"
#include "tool/store/kept_files.hpp"

namespace test {
namespace {

class Format1Extended : public OpeningKeptFiles {
 protected:
  Format1Extended() : OpeningKeptFiles("format-1-extended") {}

  Json opened_whole(const std::string& name) const {
    Json today = reported(name + ".joules");
    EXPECT_THAT(lost(name + ".json", today), IsEmpty()) << name;
    return today;
  }

  // The paths of a document's values, as if each array had one element.
  static std::set<std::string> keys_of(const Json& document) {
    const std::regex index("/[0-9]+");
    std::set<std::string> keys;
    for (const std::string& path : document.lost_in(Json::parse("{}")))
      keys.insert(std::regex_replace(path, index, ""));
    return keys;
  }
};

TEST_F(Format1Extended, AProfileHasItsProcessesThreadsAndModules) {
  const Json profile = opened_whole("profile");
  EXPECT_EQ(profile["processes"].size(), 3U);
  EXPECT_THAT(profile["processes"].at(0)["arguments"].strings(), ElementsAre("sim-team", "threads", "0.35"));
  EXPECT_EQ(profile["processes"].at(0)["parent"].number(), profile["processes"].named("sh")["pid"].number());
  // The two run the same code, at 50 W and at 10 W, so only the threads' own weights tell them apart.
  const Json hungry = profile["threads"].named("hungry");
  EXPECT_GT(hungry["joules"].number(), 2 * profile["threads"].named("frugal")["joules"].number());
  EXPECT_GT(hungry["margin_joules"].number(), 0);
  EXPECT_TRUE(hungry["power_resolved"].boolean());
  EXPECT_GT(profile["modules"].named("sim-team")["joules"].number(),
            0.9 * profile["program_joules"].number());
  EXPECT_GT(profile["program_margin_joules"].number(), 0);
  EXPECT_EQ(profile["context"]["kernel"].string(), "Linux 6.1.0");
  EXPECT_EQ(profile["context"]["power_limits"].at(0)["short_term_watts"].number(), 150);
}

TEST_F(Format1Extended, AProfileHasTheLinesOfItsCalls) {
  const std::string lines = run_joules({"report", kept("profile.joules"), "--by", "line"}).out;
  EXPECT_THAT(lines, testing::ContainsRegex("9.517 J [^\n]* team.cpp:86 +caller"));
  EXPECT_THAT(lines, testing::ContainsRegex("3.186 J [^\n]* team.cpp:87 +caller"));
}

// Its writer was made to deflate, join and pool after the first second, as it does in a log of many MB.
TEST_F(Format1Extended, ALongLogOpensWhole) {
  const Json profile = opened_whole("long");
  EXPECT_EQ(profile["quality"].string(), "measured");
  EXPECT_THAT(read_text(kept("long.joules")), Not(HasSubstr("sim::Workload::burn")));
  const std::string thread = std::to_string(static_cast<int>(profile["threads"].at(0)["tid"].number()));
  EXPECT_THAT(exported({"report", kept("long.joules"), "--thread", thread})["warning_codes"].strings(),
              Contains("pooled_threads"));
}

// Its two commands differ in their numbers, which may mean unequal work.
TEST_F(Format1Extended, ADifferenceHasItsTotalsAndTimes) {
  const Json today = exported({"report", kept("long.joules"), "--against", kept("profile.joules")});
  EXPECT_THAT(lost("difference.json", today), IsEmpty());
  EXPECT_GT(today["totals"]["app"].named("caller()")["before_cpu_seconds"].number(), 0);
  EXPECT_THAT(today["warning_codes"].strings(), Contains("unequal_work"));
}

// The program wrote its perf map as it ended.
TEST_F(Format1Extended, GeneratedCodeHasTheNamesThatCameLate) {
  const Json functions = opened_whole("jit")["functions"]["app"];
  EXPECT_NEAR(functions.named("hungry loop")["watts"].number(), 12 + 40, 3);
  EXPECT_NEAR(functions.named("frugal loop")["watts"].number(), 12 + 10, 3);
}

TEST_F(Format1Extended, GpuKernelsHaveTheirSharesAndTheirLaunchers) {
  const Json heavy = opened_whole("gpu")["gpu_kernels"].named("heavy");
  EXPECT_EQ(heavy["launches"].number(), 165);
  EXPECT_NEAR(heavy["joules"].number(), 380 * heavy["seconds"].number(), heavy["margin_joules"].number());
  EXPECT_TRUE(heavy["power_resolved"].boolean());
  EXPECT_EQ(run_joules({"report", kept("gpu.joules"), "--scope", "gpu", "-o", path("gpu.folded")}).status, 0);
  EXPECT_THAT(read_text(path("gpu.folded")),
              testing::ContainsRegex(";main;[^\n]*app::step<2>[^\n]*;heavy 3634"));
}

TEST_F(Format1Extended, ARunHasTheProcessThatItDroveAndTheOthers) {
  const Json result = opened_whole("attached");
  EXPECT_THAT(lost("attached.json", reported("attached.json")), IsEmpty());
  EXPECT_TRUE(result["driven"].boolean());
  EXPECT_EQ(result["attached"].at(0)["pid"].number(), result["processes"].named("sim-burn")["pid"].number());
  EXPECT_GT(result["other_processes"].named("sim-burn")["joules"].number(), 0);
}

TEST_F(Format1Extended, AnEstimateHasItsRange) {
  const Json result = opened_whole("estimate");
  EXPECT_THAT(lost("estimate.json", reported("estimate.json")), IsEmpty());
  EXPECT_EQ(result["context"]["estimate"]["range_factors"].at(0).number(), 0.55);
  EXPECT_THAT(result["warning_codes"].strings(), Contains("estimate"));
}

TEST_F(Format1Extended, AStudyHasItsGroupsAndItsGate) {
  const Json study = reported("study.json");
  EXPECT_THAT(lost("study.json", study), IsEmpty());
  EXPECT_THAT(study["within"].strings(), ElementsAre("size"));
  EXPECT_THAT(study["table_metrics"].strings(), ElementsAre("program", "edp"));
  EXPECT_EQ(study["gate"]["rulings"].named("sim-burn 40 0.06")["outcome"].string(), "failed");
  EXPECT_EQ(study["context"]["seed"].number(), 7);
}

TEST_F(Format1Extended, ItsFileOfRunsGivesTheSameStudy) {
  const Json saved = Json::load(kept("study.json"));
  const Json today = exported({"compare", "--from", kept("runs.csv"), "--within", "size", "--metric",
                               "program,edp", "--fail-above", "5%"},
                              1);
  for (const char* key : {"comparisons", "gate"})
    EXPECT_THAT(saved[key].lost_in(today[key]), IsEmpty()) << key;
}

TEST_F(Format1Extended, RanksAndTheirRegionTablesMergeAsTheyDid) {
  const Json saved = Json::load(kept("job.json"));
  const Json today = reported("job");
  expect_merged_alike(today, saved);
  EXPECT_EQ(today["launcher"].string(), "Flux");
  EXPECT_EQ(today["regions"].named("solve")["calls"].number(), 3 + 4);
  EXPECT_GT(today["modules"].named("solver")["joules"].number(), 0);
  for (const Json& document : {today, reported("job/regions.rank0.json")}) {
    const Json limits = document["context"]["power_limits"];
    EXPECT_THAT(saved["context"]["power_limits"].lost_in(limits), IsEmpty());
    EXPECT_EQ(limits.at(0)["long_term_watts"].number(), 125);
  }
}

// Only other programs read it, so it is the writer that is held to it.
TEST_F(Format1Extended, ASelfTestKeepsItsKeys) {
  machine.add_package(0, {.watts = 10});
  joules::selftest::Result result{.measurement = measure_for(machine, 0.01)};
  result.cpu.emplace().mixes.emplace_back();
  result.gpu.emplace().mixes.emplace_back();
  const std::set<std::string> today = keys_of(Json::parse(joules::store::selftest_json(result)));
  std::set<std::string> saved = keys_of(Json::load(kept("selftest.json")));
  std::erase_if(saved, [](const std::string& key) {
    return key.starts_with("/context/") || key.starts_with("/probe/domains/");
  });
  EXPECT_THAT(saved, Contains("/gpu/mixes/kernels/margin_joules"));
  EXPECT_THAT(saved, testing::IsSubsetOf(today));
}

}  // namespace
}  // namespace test
