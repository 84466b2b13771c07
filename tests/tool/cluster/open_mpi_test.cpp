// Four ranks of real Open MPI, two on each of two simulated nodes.
#include <ctime>
#include <filesystem>
#include <fstream>
#include <utility>

#include "tool/cluster/fixture.hpp"

namespace test {
namespace {

constexpr std::size_t neighbour_account = 8;

// A node's proc/stat has the CPU time of the processes in its file `pids`, so that it does not see the other
// node's as neighbours.
class NodeClock {
 public:
  explicit NodeClock(const sim::Machine& node)
      : pids_path_(node.write("pids", "")), stat_path_(node.write("proc/stat", "")) {
    step();
  }

  void step() {
    std::ifstream pids(pids_path_);
    for (int pid = 0; pids >> pid;) {
      clockid_t clock{};
      timespec used{};
      if (::clock_getcpuclockid(pid, &clock) != 0 || ::clock_gettime(clock, &used) != 0) continue;
      const double seconds = static_cast<double>(used.tv_sec) + 1e-9 * static_cast<double>(used.tv_nsec);
      busy_seconds_ +=
          seconds - std::exchange(seconds_of_pid_.try_emplace(pid, seconds).first->second, seconds);
    }
    std::fstream(stat_path_, std::ios::in | std::ios::out)
        << "cpu  " + std::to_string(1'000'000 + std::lround(100 * busy_seconds_)) + " 0 0 0 0 0 0 0 0 0\n";
  }

 private:
  std::string pids_path_;
  std::string stat_path_;
  std::map<int, double> seconds_of_pid_;
  double busy_seconds_ = 0;
};

class OpenMpi : public ReportingJobs {
 protected:
  void SetUp() override {
    if (!exists(program("sim-mpi")) ||
        run({"mpirun", "--version"}).out.find("Open MPI") == std::string::npos) {
      ASSERT_EQ(std::getenv("CI"), nullptr) << "Open MPI is absent; scripts/setup installs it";
      GTEST_SKIP() << "Open MPI is absent";
    }
    for (sim::Machine* node : nodes) {
      packages.push_back(&node->add_package(0, {}));
      clocks.emplace_back(*node);
      node->start();
    }
    stepper = std::jthread([this](const std::stop_token& stop) {
      for (; !stop.stop_requested(); sleep_seconds(0.003)) {
        for (NodeClock& clock : clocks) clock.step();
      }
    });
  }

  Outcome mpirun(const Arguments& command, const Arguments& variables = {}) const {
    Arguments arguments = {"mpirun",
                           "--allow-run-as-root",
                           "--oversubscribe",
                           "--bind-to",
                           "none",
                           "--timeout",
                           "60",
                           "--mca",
                           "pml",
                           "ob1",
                           "--mca",
                           "btl",
                           "self,vader",
                           "--mca",
                           "oob_tcp_if_include",
                           "lo",
                           "--mca",
                           "odls_base_sigkill_timeout",
                           "0"};
    for (std::size_t node = 0; node < nodes.size(); ++node) {
      if (node > 0) arguments.emplace_back(":");
      arguments = arguments +
                  Arguments{"-n",
                            "2",
                            "env",
                            "LD_PRELOAD=" + program("sim-host-name.so"),
                            "ASAN_OPTIONS=verify_asan_link_order=0:detect_leaks=0",
                            "SIM_HOST=node" + std::to_string(node),
                            "JOULES_ROOT=" + nodes[node]->root()} +
                  variables + command;
    }
    return run(arguments);
  }
  Arguments under(const std::string& command, const Arguments& own = {"8"}) const {
    return Arguments{program("joules"), command, "-o", folder(), "--", program("sim-mpi")} + own;
  }
  double true_joules_of_rank(int rank) const { return nodes[rank / 2]->account_joules(rank); }

  // The nodes draw nothing at rest, so all that they ever drew is the job's.
  void expect_both_nodes_once(const Json& job) const {
    EXPECT_EQ(job["quality"].string(), "measured");
    const double joules = packages[0]->true_joules() + packages[1]->true_joules();
    EXPECT_NEAR(job["joules"].number(), joules, 0.01 * joules);
    ASSERT_EQ(job["nodes"].size(), 2U);
    for (int node = 0; node < 2; ++node) {
      const Json row = job["nodes"].at(node);
      EXPECT_EQ(row["host"].string(), "node" + std::to_string(node));
      EXPECT_THAT(whole_numbers(row["ranks"]), ElementsAre(2 * node, 2 * node + 1));
      EXPECT_NEAR(row["joules"].number(), packages[node]->true_joules(), 0.01 * joules);
      EXPECT_FALSE(row["shared"].boolean());
    }
    expect_balanced_ledger(job);
    RecordProperty("error", std::to_string(job["joules"].number() / joules - 1));
  }

  static void expect_undisturbed(const Outcome& outcome) {
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(outcome.out, "sum 80\n");
    EXPECT_EQ(occurrences(outcome.err, "Energy of"), 1) << outcome.err;
    EXPECT_THAT(outcome.err, HasSubstr(": 4 ranks on 2 nodes (Open MPI "));
  }

  sim::Machine second_machine;
  std::vector<sim::Machine*> nodes = {&machine, &second_machine};
  std::vector<const sim::Counter*> packages;
  std::vector<NodeClock> clocks;
  std::jthread stepper;
};

TEST_F(OpenMpi, RunGivesTheSumOfTheNodes) {
  expect_undisturbed(mpirun(under("run")));
  const Json job = merged();
  expect_both_nodes_once(job);
  EXPECT_GT(job["ranks"].at(1)["program_joules"].number(),
            1.3 * job["ranks"].at(0)["program_joules"].number());
}

TEST_F(OpenMpi, ProfileGivesTheSumOfTheNodesAndOneTreeWithItsRegions) {
  expect_undisturbed(mpirun(under("profile"), {"JOULES_REGIONS=" + folder() + "/regions-%r.json"}));
  const Json job = merged();
  expect_both_nodes_once(job);
  const Json functions = job["functions"]["app"];
  const double heavy_joules =
      functions.named("planted::heavy(sim::Workload const&, double, int)")["total_joules"].number();
  const double light_joules =
      functions.named("planted::light(sim::Workload const&, double, int)")["total_joules"].number();
  EXPECT_GT(heavy_joules, 3 * light_joules);
  EXPECT_EQ(job["regions"].named("heavy")["calls"].number(), 32);
}

TEST_F(OpenMpi, ABusyNeighbourStaysOutOfTheShare) {
  // A second node's ranks would run on the same real CPUs, and hold up this node's counter and its readers.
  nodes.resize(1);
  const Process neighbour({"env", "JOULES_ROOT=" + machine.root(), program("sim-burn"), "60", "60",
                           std::to_string(neighbour_account), "1", "0.15", "0.25"});
  machine.write("pids", std::to_string(neighbour.pid()) + "\n");
  EXPECT_EQ(mpirun(under("profile", {"32"})).status, 0);
  const Json job = merged();
  const Json node = job["nodes"].at(0);
  const double own_joules = true_joules_of_rank(0) + true_joules_of_rank(1);
  EXPECT_GT(node["joules"].number(), 1.5 * own_joules);
  EXPECT_NEAR(node["program_joules"].number(), own_joules, 0.15 * own_joules);
  EXPECT_TRUE(node["shared"].boolean());
  EXPECT_EQ(job["headline"].string(), "program_joules");
  RecordProperty("error", std::to_string(node["program_joules"].number() / own_joules - 1));
}

TEST_F(OpenMpi, AKilledRankEndsTheJobAndIsNamed) {
  EXPECT_NE(mpirun(under("run", {"1", "2"})).status, 0);
  const Json job = merged();
  EXPECT_EQ(job["quality"].string(), "incomplete");
  EXPECT_EQ(job["ranks"].at(2)["state"].string(), "killed");
  EXPECT_EQ(job["ranks"].at(2)["exit_status"].number(), 137);
}

TEST_F(OpenMpi, RegionTablesMergeWithEachNodeOnce) {
  ASSERT_EQ(mpirun({program("sim-mpi"), "8"}, {"JOULES_REGIONS=" + folder() + "/%h-%r.csv"}).status, 0);
  EXPECT_THAT(read_text(folder() + "/node1-3.csv"), HasSubstr("\nheavy,8,"));
  const Json job = merged();
  // The tables begin after MPI_Init.
  const double joules = packages[0]->true_joules() + packages[1]->true_joules();
  EXPECT_NEAR(job["joules"].number(), joules, 0.03 * joules);
  expect_balanced_ledger(job);
  EXPECT_NEAR(sum_of(job["regions"], "self_joules"), job["program_joules"].number(), 1e-6);
  const Json heavy = job["regions"].named("heavy");
  EXPECT_EQ(heavy["ranks"].number(), 4);
  EXPECT_GT(heavy["joules"].number(), 2 * job["regions"].named("light")["joules"].number());

  std::filesystem::resize_file(folder() + "/node0-1.csv.json", 300);
  EXPECT_EQ(merged()["regions"].named("heavy")["quality"].string(), "incomplete");
  EXPECT_THAT(shown.err, testing::ContainsRegex("no result of rank 1.*cannot read"));
}

TEST_F(OpenMpi, RanksDoNotOverwriteEachOthersTables) {
  ASSERT_EQ(mpirun({program("sim-mpi"), "1"}, {"JOULES_REGIONS=" + folder() + "/table.json"}).status, 0);
  EXPECT_TRUE(exists(folder() + "/table.rank3.json"));
  EXPECT_EQ(merged()["regions"].named("light")["calls"].number(), 4);

  mpirun({program("sim-mpi"), "1", "3"}, {"JOULES_REGIONS=" + folder() + "/table.json"});
  EXPECT_EQ(read_text(folder() + "/table.rank3.json"), "")
      << "a killed rank left its table of the job before";
}

}  // namespace
}  // namespace test
