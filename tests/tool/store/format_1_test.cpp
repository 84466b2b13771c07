// The files in tests/format-1 were written by version 0.1.0, on the simulated machine. They are never made
// anew: every later version must open them with the same values.
#include "tool/store/kept_files.hpp"

namespace test {
namespace {

class Format1 : public OpeningKeptFiles {
 protected:
  Format1() : OpeningKeptFiles("format-1") {}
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
  const auto report = [&](const std::string& name, const Arguments& flags) {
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

TEST_F(Format1, RanksAndTheirRegionTablesMergeAsTheyDid) {
  const Json today = reported("job");
  expect_merged_alike(today, Json::load(kept("report.json")));
  EXPECT_EQ(today["regions"].named("solve")["calls"].number(), 3 + 2);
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
