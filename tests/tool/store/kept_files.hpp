#pragma once

#include "support/json.hpp"
#include "support/process.hpp"
#include "support/support.hpp"

namespace test {

/// Opens the files that an earlier version wrote, in one folder of `tests`.
class OpeningKeptFiles : public OnSimulatedMachine {
 protected:
  explicit OpeningKeptFiles(const std::string& folder) : folder_(TESTS_DIR "/" + folder) {}

  std::string kept(const std::string& name) const { return folder_ + "/" + name; }
  static Json exported(const Arguments& arguments, int status = 0) {
    const Outcome outcome = run_joules(arguments + Arguments{"--export-json", "-"});
    EXPECT_EQ(outcome.status, status) << outcome.err;
    return Json::parse(outcome.out);
  }
  Json reported(const std::string& name) const { return exported({"report", kept(name)}); }

  // The wording of warnings may change, and an empty list of their codes may gain some.
  std::vector<std::string> lost(const std::string& name, const Json& today) const {
    std::vector<std::string> paths = Json::load(kept(name)).lost_in(today);
    std::erase_if(paths, [](const std::string& path) {
      return path.starts_with("/warnings") || path == "/warning_codes" || path == "/context/version";
    });
    return paths;
  }

  // A merge fits anew, so a later version may divide the energy a little differently.
  static void expect_merged_alike(const Json& today, const Json& saved) {
    EXPECT_THAT(saved["domains"].lost_in(today["domains"]), IsEmpty());
    const auto expect_near = [](const Json& is, const Json& was, const char* key, double share) {
      EXPECT_NEAR(is[key].number(), was[key].number(), share * was[key].number()) << key;
    };
    for (const std::size_t rank : {0, 1}) {
      expect_near(today["ranks"].at(rank), saved["ranks"].at(rank), "cpu_seconds", 1e-9);
      expect_near(today["ranks"].at(rank), saved["ranks"].at(rank), "program_joules", 0.1);
    }
    expect_near(today["regions"].named("solve"), saved["regions"].named("solve"), "joules", 0.1);
  }

 private:
  std::string folder_;
};

}  // namespace test
