// The folder of a large profile.
#include <random>

#include "fixture.hpp"
#include "report/export/profile_csv.hpp"
#include "sim/wide_programs.hpp"

namespace test {
namespace {

using namespace joules;

std::vector<std::string> files_in(const std::string& folder) {
  std::vector<std::string> paths;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) paths.push_back(entry.path());
  return paths;
}

double sum_of_files(const std::string& folder) {
  double joules = 0;
  for (const std::string& path : files_in(folder)) joules += sum(read_rows(path));
  return joules;
}

TEST_F(Profiling, LargeCallTreesAreFoldedOnceAndReportWritesThemWhole) {
  shell("g++ -O2 \"$0\" -o evaluator", {machine.write("evaluator.cpp", sim::recursive_evaluator)});
  const Json result = profile({"./evaluator", "2.5"});
  const double joules = result["program_joules"].number();
  const std::string tree = folder() + "/all/total/calltree/energy.csv";
  EXPECT_LE(std::filesystem::file_size(tree), 6'000'000);
  EXPECT_LE(std::filesystem::file_size(folder() + "/all/runtime/calltree/power.csv"), 1'000'000);
  EXPECT_GT(sum(call_trees(), ";[rest]"), 0);
  EXPECT_NEAR(sum(call_trees()), joules, 1e-6 * joules);
  EXPECT_THAT(result["warning_codes"].strings(), Contains("bounded_files").Times(1));
  const double under_main = sum(call_trees(), ";main;");

  const Outcome written = run_joules({"report", folder(), "--write", "calltree,runtime"});
  EXPECT_EQ(written.status, 0) << written.err;
  EXPECT_GT(std::filesystem::file_size(tree), 6'000'000);
  const Rows whole = call_trees();
  EXPECT_EQ(sum(whole, "[rest]"), 0);
  EXPECT_NEAR(sum(whole, ";main;"), under_main, 1e-6 * joules);
  const Rows last_second = read_rows(folder() + "/all/runtime/calltree/power.csv");
  EXPECT_EQ(sum(last_second, "[rest]"), 0);
  EXPECT_NEAR(sum(last_second), joules / result["seconds"].number(), 1);
  EXPECT_THAT(run_joules({"report", folder(), "--write", "all", "--filter", "main"}).err,
              HasSubstr("leave out --filter"));
}

TEST_F(Profiling, ManyFunctionsShareOneEvolutionFileUnlessEachWasAskedFor) {
  if (!is_perf_allowed()) SKIP_WITHOUT_PERF("perf_event_open is refused here");
  shell("gcc \"$0\" -o wide", {machine.write("wide.c", sim::many_functions(1000))});
  const double joules = profile({"-F", "4001", "./wide", "0.5"})["program_joules"].number();
  const std::string evolution = folder() + "/all/evolution";
  EXPECT_THAT(files_in(evolution), AllOf(testing::SizeIs(501), Contains(HasSubstr("/_rest_-"))));
  EXPECT_NEAR(sum_of_files(evolution), joules, 1e-6 * joules);

  EXPECT_EQ(run_joules({"report", folder(), "--write", "evolution"}).status, 0);
  EXPECT_EQ(files_in(evolution).size(), methods().size());
  EXPECT_NEAR(sum_of_files(evolution), joules, 1e-6 * joules);

  const Json asked = profile({"-F", "4001", "--write", "evolution", "./wide", "0.5"});
  EXPECT_EQ(files_in(folder() + "/all/evolution").size(), methods().size());
  EXPECT_THAT(asked["warning_codes"].strings(), Not(Contains("bounded_files")));
}

TEST_F(Profiling, AFoldedFileFitsItsBoundAndEachFrameThatStaysKeepsItsEnergy) {
  std::mt19937 random(1);
  profile::Profile profile;
  profile::CallTable& calls = profile.calls;
  for (std::uint32_t site = 0; site < 300; ++site) {
    const std::uint32_t function = calls.add_function({.name = "f" + std::to_string(site) + "(int, int)"});
    calls.add_site(
        {calls.add_frame(static_cast<std::uint32_t>(random()) % calls.stacks().size(), function, false)});
    profile.costs.push_back({site, {static_cast<double>(1 + random() % 1000), 1}});
  }
  profile::View view(profile, profile::Scope::all);
  const auto rows_within = [&](bool is_tree, std::size_t max_bytes) {
    report::ProfileCsv csv(calls);
    std::string text = is_tree ? "" : csv.methods(view, profile.costs, 1, max_bytes);
    if (is_tree)
      csv.call_tree(view.tree(profile.costs), 1, max_bytes, [&](std::string_view piece) { text += piece; });
    EXPECT_LE(text.size(), max_bytes);
    EXPECT_EQ(csv.has_folded(), max_bytes != SIZE_MAX);
    return read_rows(machine.write("rows.csv", text));
  };
  for (const bool is_tree : {false, true}) {
    const Rows whole = rows_within(is_tree, SIZE_MAX);
    for (const std::size_t max_bytes : {50, 500, 5000}) {
      const Rows folded = rows_within(is_tree, max_bytes);
      EXPECT_EQ(sum(folded), sum(whole));
      for (const auto& [name, joules] : folded) {
        if (name.ends_with("[rest]")) continue;
        EXPECT_EQ(joules, whole.at(name));
        EXPECT_EQ(sum(folded, name), sum(whole, name));
      }
    }
  }
}

}  // namespace
}  // namespace test
