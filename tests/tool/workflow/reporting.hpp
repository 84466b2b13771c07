// tests/tool/report/planted_profile.cpp says what the numbers of a planted profile must be.
#pragma once

#include <filesystem>
#include <fstream>

#include "support/json.hpp"
#include "support/process.hpp"
#include "support/support.hpp"

namespace test {

class Report : public OnSimulatedMachine {
 protected:
  std::string planted(const std::string& scene, const std::string& folder = "") {
    const std::string result = path(folder.empty() ? scene : folder);
    std::filesystem::create_directories(result);
    EXPECT_EQ(run({program("planted-profile"), scene, result + "/profile.joules"}).status, 0);
    return result;
  }
  void write(const std::string& name, const std::string& content) {
    std::filesystem::create_directories(std::filesystem::path(path(name)).parent_path());
    std::ofstream(path(name), std::ios::binary) << content;
  }
  static Outcome report(const Arguments& arguments) { return run_joules(Arguments{"report"} + arguments); }
  static std::string refusal(const Arguments& arguments) {
    const Outcome outcome = report(arguments);
    EXPECT_EQ(outcome.status, 125);
    return outcome.err;
  }
  std::string exported(const Arguments& arguments, const std::string& name) {
    const Outcome outcome = report(arguments + Arguments{"-o", path(name)});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return read_text(path(name));
  }
  static Json json_of(const Arguments& arguments) {
    return Json::parse(report(arguments + Arguments{"--export-json", "-"}).out);
  }
};

}  // namespace test
