#include "record/task_tracker.hpp"

#include "domain/measurement.hpp"
#include "process/tree_account.hpp"
#include "profile/recording.hpp"
#include "support/support.hpp"

namespace test {
namespace {

using namespace joules;

TEST(TaskTracker, AHundredThousandProcessesMakeFewRowsThatAddUp) {
  profile::Recording recording;
  recording.run.measurement = detail::Access::make(
      {{.kind = Kind::package, .joules = 1, .quality = Quality::measured, .in_total = true}}, 1, {}, {});
  record::TaskTracker tracker(recording.tasks);
  attribute::Ledger ledger;
  const auto run = [&](int pid, const std::string& name, double seconds) {
    tracker.start_process(pid, 1);
    tracker.set_name(pid, pid, name);
    tracker.describe(pid, 1, {name, std::string(3000, 'x')});
    const std::uint32_t task = tracker.charge(pid, pid, seconds);
    ledger.add({.activities = {{.cpu_seconds = seconds, .task = task}}}, {{10 * seconds}});
    tracker.end_process(pid);
  };
  for (int count = 0; count < 100'000; ++count)
    run(2 + count % 30'000, count % 2 == 0 ? "cc1" : "test" + std::to_string(count), 0.001);
  run(7, "ld", 3);
  EXPECT_LT(recording.tasks.threads.size(), 4100U);

  recording.set_ledger(ledger);
  const profile::TaskRows rows = recording.run.processes.value_or(profile::TaskRows{});
  EXPECT_LT(rows.size(), 1200U);
  std::map<std::string, std::pair<std::uint64_t, double>> by_name;
  for (const profile::TaskRow& row : rows) {
    for (const std::string& name : {row.name, std::string("all")}) {
      by_name[name].first += row.count;
      by_name[name].second += row.cost.joules;
    }
    EXPECT_TRUE(row.name != "ld" || row.pid == 7);
  }
  using testing::DoubleNear;
  EXPECT_THAT(by_name["all"], testing::Pair(100'001, DoubleNear(1030, 1e-6)));
  EXPECT_THAT(by_name["cc1"], testing::Pair(50'000, DoubleNear(500, 1e-6)));
  EXPECT_THAT(by_name["ld"], testing::Pair(1, DoubleNear(30, 1e-6)));
}

class TreeAccounting : public testing::Test {
 protected:
  void look(const std::vector<process::ProcessReading>& tree) {
    for (const process::ProcessUse& use : account.advance(tree, 0.05)) {
      seconds[use.pid] += use.cpu_seconds;
      unseen_seconds += use.unseen_children_seconds;
    }
  }

  process::TreeAccount account;
  std::map<int, double> seconds;
  double unseen_seconds = 0;
};

TEST_F(TreeAccounting, ALastMomentGoesBackToItsProcessThroughAParentThatEndedToo) {
  look({{1, 0, 1, "make"}, {2, 1, 1, "g++", 0.001}, {3, 2, 1, "cc1plus", 0.05}});
  look({{1, 0, 1, "make", 0, 0.081}});
  EXPECT_NEAR(seconds[3], 0.08, 0.001);
  EXPECT_NEAR(seconds[2] + unseen_seconds, 0.001, 0.001);
}

TEST_F(TreeAccounting, AChildThatIsGoneBeforeItsParentShowsItCountsOnce) {
  look({{1, 0, 1, "sh"}, {2, 1, 1, "work", 0.5}});
  look({{1, 0, 1, "sh"}});
  look({{1, 0, 1, "sh", 0, 0.52}});
  EXPECT_NEAR(seconds[2] + unseen_seconds, 0.52, 1e-9);
}

TEST_F(TreeAccounting, APidThatIsUsedAgainIsAnotherProcess) {
  look({{1, 0, 1, "sh"}, {2, 1, 1, "old", 0.5}});
  look({{1, 0, 1, "sh", 0, 0.5}, {2, 1, 9, "new", 0.02}});
  EXPECT_NEAR(seconds[2], 0.52, 1e-9);
  EXPECT_EQ(unseen_seconds, 0);
}

}  // namespace
}  // namespace test
