// The files in tests/format-1 were written by version 0.1.0, on the simulated machine. They are never made
// anew: every later version must open them with the same values.
#include "support/json.hpp"
#include "support/process.hpp"
#include "support/support.hpp"

namespace test {
namespace {

class Format1 : public OnSimulatedMachine {
 protected:
  static std::string kept(const std::string& name) { return FORMAT_1_DIR "/" + name; }
  static Json exported(const Arguments& arguments) {
    const Outcome outcome = run_joules(arguments + Arguments{"--export-json", "-"});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return Json::parse(outcome.out);
  }
  static Json reported(const std::string& name) { return exported({"report", kept(name)}); }

  // The wording of warnings may change.
  static std::vector<std::string> lost(const std::string& name, const Json& today) {
    std::vector<std::string> paths = Json::load(kept(name)).lost_in(today);
    std::erase_if(paths, [](const std::string& path) {
      return path.starts_with("/warnings") || path == "/context/version";
    });
    return paths;
  }
};

TEST_F(Format1, AProfileOpensWhole) {
  const Json profile = reported("profile.joules");
  EXPECT_THAT(lost("profile.json", profile), IsEmpty());
  EXPECT_EQ(profile["quality"].string(), "measured");
  // Five times 50 ms at 40 W, and the machine's 12 W.
  EXPECT_NEAR(profile["functions"]["app"].named("solver::solve(double)")["total_joules"].number(), 13, 3);
  EXPECT_THAT(lost("profile.json", reported("profile-after.joules")), Contains("/program_joules"));
}

TEST_F(Format1, WhatItDidNotStoreIsSaidToBeMissing) {
  const auto report = [](const std::string& name, const Arguments& flags) {
    return run_joules(Arguments{"report", kept(name)} + flags).err;
  };
  EXPECT_THAT(report("profile.joules", {"--by", "process"}),
              HasSubstr("this profile has no table of processes"));
  EXPECT_THAT(report("profile.joules", {"--thread", "1"}), HasSubstr("this profile has no table of threads"));
  EXPECT_THAT(report("run.joules", {"--by", "process"}), HasSubstr("this run has no table of processes"));
  EXPECT_THAT(report("profile.joules", {"--by", "line"}), HasSubstr("on which lines its calls were made"));
  const Json profile = reported("profile.joules");
  EXPECT_TRUE(profile["processes"].is_null() && profile["threads"].is_null());
  EXPECT_GT(profile["modules"].at(0)["joules"].number(), 0.9 * profile["program_joules"].number());
}

TEST_F(Format1, ARunOpensWhole) {
  EXPECT_THAT(lost("run.json", reported("run.joules")), IsEmpty());
  EXPECT_THAT(lost("run.json", reported("run.json")), IsEmpty());
}

// A merge fits anew, so a later version may divide the energy a little differently.
TEST_F(Format1, RanksAndTheirRegionTablesMergeAsTheyDid) {
  const Json saved = Json::load(kept("report.json"));
  const Json today = reported("job");
  EXPECT_THAT(saved["domains"].lost_in(today["domains"]), IsEmpty());
  const auto expect_near = [](const Json& is, const Json& was, const char* key, double share) {
    EXPECT_NEAR(is[key].number(), was[key].number(), share * was[key].number()) << key;
  };
  for (const std::size_t rank : {0, 1}) {
    expect_near(today["ranks"].at(rank), saved["ranks"].at(rank), "cpu_seconds", 1e-9);
    expect_near(today["ranks"].at(rank), saved["ranks"].at(rank), "program_joules", 0.1);
  }
  EXPECT_EQ(today["regions"].named("solve")["calls"].number(), 3 + 2);
  expect_near(today["regions"].named("solve"), saved["regions"].named("solve"), "joules", 0.1);
}

TEST_F(Format1, ComparisonsAndDifferencesAreAsTheyWere) {
  EXPECT_THAT(lost("compare.json", reported("compare.json")), IsEmpty());
  EXPECT_THAT(lost("difference.json",
                   exported({"report", kept("profile-after.joules"), "--against", kept("profile.joules")})),
              IsEmpty());
}

TEST_F(Format1, EachDocumentWithDomainsGivesItsTotals) {
  for (const char* name : {"measurement.json", "regions.json", "profile.json", "report.json"}) {
    const Json saved = Json::load(kept(name));
    const Json today = reported(name);
    EXPECT_EQ(today["joules"].number(), saved["joules"].number()) << name;
    EXPECT_EQ(today["seconds"].number(), saved["seconds"].number()) << name;
    EXPECT_THAT(saved["domains"].lost_in(today["domains"]), IsEmpty()) << name;
  }
  EXPECT_EQ(reported("regions.json")["program_joules"].number(),
            Json::load(kept("regions.json"))["ledger"]["program"].number());
}

TEST_F(Format1, ACalibrationGivesItsCurve) {
  machine.set_cpu({.name = "Example CPU", .threads = 2});
  machine.set_variable("JOULES_CALIBRATION", kept("calibration"));
  const Json curve = exported({"doctor"})["model"]["curve"];
  const Json saved = Json::load(kept("calibrate.json"))["curve"];
  ASSERT_EQ(curve.size(), saved.size());
  for (std::size_t point = 0; point < saved.size(); ++point) {
    for (const std::size_t axis : {0, 1})
      EXPECT_NEAR(curve.at(point).at(axis).number(), saved.at(point).at(axis).number(), 1e-3);
  }
}

TEST_F(Format1, TheDoctorKeepsItsSourcesNames) {
  const Json today = exported({"doctor"});
  const Json saved = Json::load(kept("doctor.json"));
  EXPECT_EQ(today["kind"].string(), saved["kind"].string());
  for (std::size_t index = 0; index < saved["sources"].size(); ++index)
    EXPECT_NO_THROW(today["sources"].named(saved["sources"].at(index)["name"].string())["usable"].boolean());
}

}  // namespace
}  // namespace test
