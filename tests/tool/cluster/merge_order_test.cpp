#include <algorithm>
#include <filesystem>
#include <numeric>
#include <random>

#include "sim/planted_job.hpp"
#include "tool/cluster/fixture.hpp"

namespace test {
namespace {

class MergeOrder : public ReportingJobs {
 protected:
  // The ranks' numbers decide in which order nodes and ranks are read.
  Json merged_in_any_order(std::vector<sim::PlantedNode> nodes, bool is_sampled) {
    std::vector<int> numbers(nodes.size() * nodes[0].ranks.size());
    std::iota(numbers.begin(), numbers.end(), 0);
    std::shuffle(numbers.begin(), numbers.end(), random);
    const sim::PlantedJob job{.rank_count = static_cast<int>(numbers.size()), .is_sampled = is_sampled};
    std::filesystem::remove_all(folder());
    for (sim::PlantedNode& node : nodes) {
      for (sim::PlantedRank& rank : node.ranks) {
        rank.number = numbers.back();
        numbers.pop_back();
      }
      job.write(node, folder());
    }
    return merged();
  }

  std::mt19937 random{1};
};

TEST_F(MergeOrder, ChangesNoTotalAndNoFunction) {
  std::uniform_real_distribution<double> any(0.1, 1);
  for (int trial = 0; trial < 6; ++trial) {
    std::vector<sim::PlantedNode> nodes = {{"a"}, {"b"}, {"c"}};
    for (sim::PlantedNode& node : nodes) {
      for (int count = 0; count < 3; ++count) {
        const sim::PlantedPhase solve{{"main", "solve"}, 40 * any(random), 0.1 * any(random)};
        const sim::PlantedPhase wait{{"main", "wait"}, 10 * any(random), 0.1 * any(random)};
        node.ranks.push_back({{{solve, wait}, any(random), 1 + any(random)}});
      }
    }
    const bool is_sampled = trial % 2 == 0;
    const Json first = merged_in_any_order(nodes, is_sampled);
    const Json second = merged_in_any_order(nodes, is_sampled);
    for (const char* key : {"joules", "program_joules", "seconds"})
      EXPECT_NEAR(first[key].number(), second[key].number(), 1e-6) << trial << key;
    if (!is_sampled) continue;
    for (const char* name : {"solve", "wait"}) {
      EXPECT_NEAR(first["functions"]["all"].named(name)["self_joules"].number(),
                  second["functions"]["all"].named(name)["self_joules"].number(), 1e-4)
          << trial << name;
    }
  }
}

}  // namespace
}  // namespace test
