#pragma once

#include <filesystem>
#include <map>
#include <numeric>
#include <sstream>

#include "support/json.hpp"
#include "support/process.hpp"
#include "support/support.hpp"

namespace test {

/// A two-column CSV file, by its first column.
using Rows = std::map<std::string, double>;

inline Rows read_rows(const std::string& path) {
  Rows rows;
  std::istringstream lines(read_text(path));
  for (std::string line; std::getline(lines, line);) {
    std::string name = line.substr(0, line.rfind(','));
    EXPECT_EQ(name.find(',') != std::string::npos, name.starts_with('"')) << line;
    if (name.starts_with('"')) name = name.substr(1, name.size() - 2);
    EXPECT_TRUE(rows.emplace(name, std::stod(line.substr(line.rfind(',') + 1))).second) << "twice: " << line;
  }
  return rows;
}

inline double sum(const Rows& rows, const std::string& part_of_name = "") {
  double total = 0;
  for (const auto& [name, value] : rows) total += name.find(part_of_name) != std::string::npos ? value : 0;
  return total;
}

class Profiling : public OnSimulatedMachine {
 protected:
  void SetUp() override {
    machine.add_package(0, {.watts = 5});
    machine.hide_other_processes();
    machine.start();
  }

  static bool is_perf_allowed(const Arguments& launcher = {}) {
    return Json::parse(
               run(launcher + Arguments{program("joules"), "doctor", "--export-json", "-"}).out)["sampler"]
               .string() == "perf";
  }

  Arguments command(const Arguments& arguments) {
    std::filesystem::remove_all(path("results"));
    return launcher + Arguments{program("joules"), "profile", "-o", path("results")} + arguments;
  }
  Json profile(const Arguments& arguments) {
    outcome = Process(command(arguments), "", machine.root()).wait();
    if (!exists(path("results"))) throw std::runtime_error(outcome.err);
    return summary();
  }
  std::string folder() const { return std::filesystem::directory_iterator(path("results"))->path(); }
  Json summary() const { return Json::load(folder() + "/summary.json"); }
  Rows methods(const std::string& view = "all") const {
    return read_rows(folder() + "/" + view + "/total/methods/energy.csv");
  }
  Rows call_trees(const std::string& view = "all") const {
    return read_rows(folder() + "/" + view + "/total/calltree/energy.csv");
  }

  /// Runs a script in the machine's folder, which must succeed.
  void shell(const std::string& script, const Arguments& arguments = {}) {
    const Outcome result = Process(Arguments{"sh", "-ec", script} + arguments, "", machine.root()).wait();
    ASSERT_EQ(result.status, 0) << result.err;
  }

  Arguments launcher;
  Outcome outcome;
  const std::string target = program("sim-target");
  const std::string plugin = program("sim-plugin.so");
};

/// Under perf as this user, perf without privilege, and the fallback.
class Sampled : public Profiling, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    Profiling::SetUp();
    if (GetParam() != "perf")
      launcher = {program("sim-restrict"), std::to_string(is_fallback() ? EACCES : 0)};
    if (!is_fallback() && !is_perf_allowed(launcher)) SKIP_WITHOUT_PERF("perf_event_open is refused here");
  }
  static bool is_fallback() { return GetParam() == "signal"; }

  // One sample in a few hundred falls before the loader has set up a stack, so a run of a few dozen gets one
  // free.
  static void expect_complete_stacks(const Json& result) {
    EXPECT_GT(result["samples"]["total"].number(), 50);
    EXPECT_LE(result["samples"]["truncated"].number(),
              std::max(1.0, 0.01 * result["samples"]["total"].number()));
  }
};

}  // namespace test
