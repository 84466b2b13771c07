#include <filesystem>
#include <fstream>
#include <random>

#include "sim/planted_job.hpp"
#include "tool/cluster/fixture.hpp"

namespace test {
namespace {

using sim::PlantedJob;
using sim::PlantedNode;
using sim::PlantedRank;
using testing::ContainsRegex;

PlantedRank steady(int number, double watts, double start_seconds, double seconds) {
  return {{{{{"main", "work"}, watts, 1}}, start_seconds, seconds}, number};
}

class Merge : public ReportingJobs {
 protected:
  void plant(const std::vector<PlantedNode>& nodes, PlantedJob job = {}) const {
    const bool is_whole = job.rank_count == 0;
    for (const PlantedNode& node : nodes)
      job.rank_count += is_whole ? static_cast<int>(node.ranks.size()) : 0;
    for (const PlantedNode& node : nodes) job.write(node, folder());
  }
  std::string log_of_rank(int number) const {
    for (const auto& entry : std::filesystem::directory_iterator(folder())) {
      if (entry.path().string().find("-rank" + std::to_string(number) + "-") != std::string::npos)
        return entry.path().string() + "/profile.joules";
    }
    throw std::out_of_range("no such rank");
  }

  // 10 W for 3 s and 5 W for 4 s, with ranks of 20 W for 2 + 2.5 s and of 30 W for 4 + 1 s.
  std::vector<PlantedNode> two_nodes = {{"a", 10, {steady(0, 20, 0, 2), steady(1, 20, 0.5, 2.5)}},
                                        {"b", 5, {steady(2, 30, 0, 4), steady(3, 30, 1.013, 1)}}};
  static constexpr double two_nodes_joules = 30 + 90 + 20 + 150;
};

TEST_F(Merge, EachNodeCountsOnce) {
  plant(two_nodes);
  const Json job = merged();
  EXPECT_EQ(job["kind"].string(), "report");
  EXPECT_NEAR(job["joules"].number(), two_nodes_joules, 1e-6);
  EXPECT_EQ(job["quality"].string(), "measured");
  EXPECT_EQ(job["headline"].string(), "joules");
  EXPECT_NEAR(job["seconds"].number(), 4, 1e-6);
  EXPECT_EQ(job["nodes"].at(1)["host"].string(), "b");
  EXPECT_NEAR(job["nodes"].at(1)["joules"].number(), 170, 1e-6);
  EXPECT_THAT(whole_numbers(job["nodes"].at(1)["ranks"]), ElementsAre(2, 3));
  // Rank 2 has all of its node, but for half of one second's idle power.
  EXPECT_NEAR(job["ranks"].at(2)["program_joules"].number(), 137.5, 1.5);
  EXPECT_NEAR(job["imbalance"].number(), 137.5 / (two_nodes_joules / 4), 0.03);
  expect_balanced_ledger(job);
  EXPECT_THAT(shown.out, ContainsRegex("4 ranks on 2 nodes.*whole nodes +290.0 J +measured.*job's share"));
  EXPECT_EQ(shown.err, "");
}

TEST_F(Merge, RanksMayStartAndEndAtAnyTime) {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> any(0, 1);
  for (int trial = 0; trial < 12; ++trial) {
    PlantedNode node{"a"};
    for (int rank = 0; rank < 2 + trial / 2; ++rank)
      node.ranks.push_back(steady(rank, 40 * any(random), 4 * any(random), 0.2 + 2 * any(random)));
    std::vector<PlantedRank> in_order = node.ranks;
    std::sort(in_order.begin(), in_order.end(),
              [](const auto& a, const auto& b) { return a.start_seconds < b.start_seconds; });
    double joules = 0;
    double until = 0;
    for (const PlantedRank& rank : in_order) {
      const double from = std::max(until, rank.start_seconds);
      until = std::max(until, rank.start_seconds + rank.seconds);
      joules += node.joules_between(from, until);
    }
    std::filesystem::remove_all(folder());
    plant({node}, {.is_sampled = trial % 2 == 0});
    const Json job = merged();
    EXPECT_NEAR(job["joules"].number(), joules, 0.002 * joules) << trial;
    expect_balanced_ledger(job);
  }
}

TEST_F(Merge, ClocksMayDisagreeOrBeSet) {
  two_nodes[1].clock_ahead_seconds = -86'400.5;
  two_nodes[0].ranks[1].clock_step_seconds = 3600;
  plant(two_nodes);
  const Json job = merged();
  EXPECT_NEAR(job["joules"].number(), two_nodes_joules, 1e-4);
  EXPECT_NEAR(job["seconds"].number(), 4, 1e-6);
  EXPECT_THAT(shown.err, HasSubstr("rank 1: its clock differs"));
}

TEST_F(Merge, EachGpuCountsOnceUnderAnyNumber) {
  for (const bool is_fenced : {false, true}) {
    PlantedNode node{"a", 10, {steady(0, 0, 0, 2), steady(1, 0, 0, 2), steady(2, 0, 0.337, 2.663)}};
    node.gpu_watts = {100, 200, 1000};
    node.ranks[0].gpus = {0};
    node.ranks[1].gpus = node.ranks[2].gpus = {1};
    for (PlantedRank& rank : node.ranks) rank.is_fenced = is_fenced;
    std::filesystem::remove_all(folder());
    plant({node});
    const Json job = merged();
    // Behind a fence, nobody reads the first GPU once its rank has ended.
    EXPECT_NEAR(job["ledger"]["gpu"].number(), is_fenced ? 800 : 900, 1e-6);
    EXPECT_EQ(job["nodes"].at(0)["gpus"].number(), 2);
    expect_balanced_ledger(job);
  }
}

TEST_F(Merge, RanksInStepHaveTheirFunctionsPowersAndNoneOfANeighbours) {
  PlantedNode node{"a", 0};
  const std::vector<sim::PlantedPhase> phases = {
      {{"main", "light"}, 5, 0.07}, {{"main", "heavy"}, 40, 0.05}, {{}, 0, 0.03}};
  for (int rank = 0; rank < 8; ++rank) node.ranks.push_back({{phases, 0.0013 * rank, 6}, rank});
  node.neighbours = {{{{{"other"}, 60, 0.41}, {{}, 0, 0.33}}, 0, 6}};
  plant({node}, {.is_sampled = true});
  const Json job = merged();
  EXPECT_NEAR(job["program_joules"].number(), 8 * node.ranks[0].joules(), 0.02 * 8 * node.ranks[0].joules());
  EXPECT_NEAR(job["functions"]["all"].named("heavy")["self_joules"].number(), 640, 0.03 * 640);
  EXPECT_NEAR(job["functions"]["all"].named("light")["self_joules"].number(), 112, 0.03 * 640);
  EXPECT_NEAR(sum_of(job["functions"]["all"], "self_joules"), job["program_joules"].number(), 1e-6);
  EXPECT_EQ(job["headline"].string(), "program_joules");
  EXPECT_THAT(shown.out, ContainsRegex("job's share[^\n]*only part of 1 node\n +whole nodes"));
}

TEST_F(Merge, WithoutSamplesEachRankHasAPowerOfItsOwn) {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> about(0.5, 1.5);
  PlantedNode node{"a", 0};
  for (const double watts : {10, 40}) {
    std::vector<sim::PlantedPhase> phases;
    for (int burst = 0; burst < 100; ++burst)
      phases.insert(phases.end(), {{{"work"}, watts, 0.06 * about(random)}, {{}, 0, 0.06 * about(random)}});
    node.ranks.push_back({{phases, 0.002 * watts, 8}, static_cast<int>(node.ranks.size())});
  }
  plant({node}, {.reads_in_step = true});
  const Json ranks = merged()["ranks"];
  for (int rank = 0; rank < 2; ++rank)
    EXPECT_NEAR(ranks.at(rank)["program_joules"].number(), node.ranks[rank].joules(),
                0.03 * node.ranks[rank].joules());
}

TEST_F(Merge, TheShareLeadsWhereTheSchedulerGavePartOfANode) {
  two_nodes[0].allotted_cpus = 8;
  two_nodes[1].allotted_cpus = 2;
  plant(two_nodes);
  const Json job = merged();
  EXPECT_EQ(job["headline"].string(), "program_joules");
  EXPECT_FALSE(job["nodes"].at(0)["shared"].boolean());
  EXPECT_TRUE(job["nodes"].at(1)["shared"].boolean());
}

TEST_F(Merge, MissingRanksAreNamed) {
  two_nodes[1].ranks[1].number = 6;
  plant(two_nodes, {.rank_count = 8});
  const Json job = merged();
  EXPECT_EQ(job["quality"].string(), "incomplete");
  EXPECT_THAT(whole_numbers(job["missing_ranks"]), ElementsAre(3, 4, 5, 7));
  EXPECT_THAT(shown.err, HasSubstr("no result of ranks 3-5, 7"));
  EXPECT_THAT(shown.out, HasSubstr("4 of 8 ranks"));
}

TEST_F(Merge, KilledRanksAreNamedAndTheRestIsKept) {
  two_nodes[0].ranks[0].killed_after_seconds = 1.5;
  two_nodes[1].ranks[1].killed_after_seconds = 0.5;
  two_nodes[1].ranks[0].exit_status = 137;
  two_nodes[1].ranks[0].was_killed = true;
  plant(two_nodes);
  const Json job = merged();
  EXPECT_EQ(job["quality"].string(), "incomplete");
  EXPECT_NEAR(job["joules"].number(), two_nodes_joules, 1e-6);
  EXPECT_THAT(shown.err, HasSubstr("ranks 0, 2-3 were killed"));
  EXPECT_EQ(job["ranks"].at(1)["state"].string(), "ended");
  EXPECT_TRUE(job["ranks"].at(3)["program_joules"].is_null());
  EXPECT_EQ(job["exit_status"].number(), 137);
}

TEST_F(Merge, ADamagedRankLosesNoOther) {
  plant(two_nodes);
  std::fstream(log_of_rank(2), std::ios::in | std::ios::out | std::ios::binary).seekp(1000) << "damage";
  std::filesystem::resize_file(log_of_rank(3), 0);
  const Json job = merged();
  EXPECT_NEAR(job["joules"].number(), 120, 1e-6);
  EXPECT_EQ(job["quality"].string(), "incomplete");
  EXPECT_TRUE(job["nodes"].at(1)["joules"].is_null());
  EXPECT_THAT(shown.err, ContainsRegex("no result of rank 3.*rank 2: [^\n]*is corrupt"));
  EXPECT_EQ(run_joules({"report", folder(), "-o", path("job.html")}).status, 0);
}

TEST_F(Merge, ANodeWithoutEnergyIsNotZero) {
  two_nodes[1].is_unavailable = true;
  plant(two_nodes);
  const Json job = merged();
  EXPECT_NEAR(job["joules"].number(), 120, 1e-6);
  EXPECT_EQ(job["quality"].string(), "incomplete");
  EXPECT_TRUE(job["nodes"].at(1)["joules"].is_null());
  EXPECT_TRUE(job["ranks"].at(2)["program_joules"].is_null());
}

TEST_F(Merge, UnlikeNodesAreNotMergedSilently) {
  two_nodes[1].source = "hwmon";
  two_nodes[1].has_baseline = true;
  plant(two_nodes);
  EXPECT_TRUE(merged()["net_joules"].is_null());
  EXPECT_THAT(shown.err, HasSubstr("sources differ: hwmon in ranks 2-3; powercap in ranks 0-1"));
  EXPECT_THAT(shown.err, HasSubstr("baselines differ"));
}

TEST_F(Merge, EachNodesBaselineIsTakenOffOnce) {
  two_nodes[0].has_baseline = two_nodes[1].has_baseline = true;
  two_nodes[1].gpu_watts = {100};
  two_nodes[1].ranks[0].gpus = two_nodes[1].ranks[1].gpus = {0};
  plant(two_nodes);
  const Json job = merged();
  EXPECT_NEAR(job["net_joules"].number(), 90 + 150 + 50 * 4, 1e-6);
  EXPECT_NEAR(job["program_joules"].number(), 90 + 150, 0.1);
}

TEST_F(Merge, TwoJobsInOneFolderAreKeptApart) {
  plant(two_nodes);
  plant({{"a", 10, {steady(0, 1, 100, 1), steady(1, 1, 100, 1)}}}, {.name = "8.0"});
  EXPECT_NEAR(merged()["joules"].number(), 12, 1e-6);
  EXPECT_NEAR(merged("@7.0")["joules"].number(), two_nodes_joules, 1e-6);
  EXPECT_NEAR(merged("@8.0")["joules"].number(), 12, 1e-6);
  EXPECT_THAT(refusal("@9"), ContainsRegex("no job '9'.*results@8.0 .*results@7.0 "));
}

TEST_F(Merge, JobsOfOneNameAreKeptApartThoughClocksDisagree) {
  for (const double start : {0, 10}) {
    plant({{"a", start + 1, {steady(0, 0, start, 1)}},
           {.host = "b",
            .idle_watts = start + 2,
            .ranks = {steady(1, 0, start, 1)},
            .clock_ahead_seconds = 600}});
  }
  EXPECT_NEAR(merged("@7.0")["joules"].number(), 3, 1e-6);
  EXPECT_NEAR(merged("@7.0:2")["joules"].number(), 23, 1e-6);
  EXPECT_EQ(shown.err, "");
}

TEST_F(Merge, ARankOfALaterNamesakeDoesNotFillAGap) {
  plant({{"a", 1, {steady(0, 0, 0, 1)}}}, {.rank_count = 2});
  plant({{"a", 2, {steady(0, 0, 10, 1), steady(1, 0, 10.5, 1)}}});
  EXPECT_THAT(whole_numbers(merged("@7.0")["missing_ranks"]), ElementsAre(1));
  EXPECT_NEAR(merged("@7.0:2")["joules"].number(), 3, 1e-6);
  EXPECT_THAT(shown.err, HasSubstr("told apart by the nodes' clocks"));
}

TEST_F(Merge, OneRanksFolderSaysThatItsTotalIsTheNodes) {
  plant(two_nodes);
  EXPECT_THAT(run_joules({"report", log_of_rank(3)}).err,
              HasSubstr("only rank 3 of 4, and its total is the whole of the node 'b'"));
}

TEST_F(Merge, ExportsAddUpToTheJob) {
  two_nodes[1].ranks[0].phases[0].stack = {"main", "special"};
  plant(two_nodes, {.is_sampled = true});
  const double program_joules = merged()["program_joules"].number();
  Arguments arguments = {"report", folder(), "--export-joularjx", path("jx")};
  for (const char* ending : {"folded", "trace.json", "svg", "pb.gz", "callgrind", "html"})
    arguments = arguments + Arguments{"-o", path("job.") + ending};
  ASSERT_EQ(run_joules(arguments).status, 0);

  std::map<std::string, double> microjoules;
  std::ifstream folded(path("job.folded"));
  for (std::string stack; folded >> stack;) folded >> microjoules[stack];
  EXPECT_EQ(microjoules.size(), 2U);
  EXPECT_NEAR(microjoules["main;work"] + microjoules["main;special"], program_joules * 1e6, 1);

  const Json events = Json::load(path("job.trace.json"))["traceEvents"];
  std::map<std::string, double> joules_of_track;
  for (std::size_t i = 1; i < events.size(); ++i) {
    const Json last = events.at(i - 1);
    if (last["ph"].string() != "C" || last["name"].string() != events.at(i)["name"].string()) continue;
    joules_of_track[last["name"].string()] +=
        last["args"]["W"].number() * (events.at(i)["ts"].number() - last["ts"].number()) * 1e-6;
  }
  EXPECT_NEAR(joules_of_track["node a"], 120, 0.01);
  EXPECT_NEAR(joules_of_track["node b"], 170, 0.01);
  EXPECT_NEAR(joules_of_track["program"], program_joules, 0.01);
  EXPECT_THAT(run_joules({"report", folder(), "--against", folder()}).out, HasSubstr("4 ranks on 2 nodes"));
}

TEST_F(Merge, ALongTableKeepsItsHighestAndLowest) {
  PlantedNode node{"a"};
  for (int rank = 0; rank < 9; ++rank) node.ranks.push_back(steady(rank, 10, 0, 1 + 0.1 * ((rank + 4) % 9)));
  plant({node});
  EXPECT_THAT(run_joules({"report", folder(), "--top", "2"}).out,
              ContainsRegex("\n +4 +a [^\n]*\n +\\(7 more\\)\n +5 +a [^\n]*\n$"));
}

}  // namespace
}  // namespace test
