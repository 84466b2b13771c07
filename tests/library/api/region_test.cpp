// Regions add up for the life of a process, so each test has its own: a forked child, whose table it reads.
#include <pthread.h>
#include <sys/wait.h>

#include <cmath>
#include <csignal>
#include <filesystem>
#include <functional>
#include <optional>

#include "sim/region_scenes.hpp"
#include "support/json.hpp"
#include "support/support.hpp"

extern "C" const char* first_failure_of_c_regions(const char* json_path, void (*work)());

namespace test {
namespace {

using joules::Region;

int status_of(pid_t child) {
  int status = -1;
  ::waitpid(child, &status, 0);
  return status;
}

pid_t start_child(const std::function<void()>& scene) {
  std::fflush(nullptr);
  const pid_t child = ::fork();
  if (child != 0) return child;
  ::alarm(120);
  scene();
  std::exit(testing::Test::HasFailure() ? 1 : 0);
}

void burn(double watts, double seconds, std::size_t account = 0) {
  sim::Workload().burn(watts, seconds, account);
}

class Regions : public OnSimulatedMachine {
 protected:
  Regions() { machine.hide_other_processes(); }

  pid_t run(const std::function<void()>& scene) {
    // The child comes first, since a sanitizer cannot follow the fork of a process with threads.
    const pid_t child = start_child([&] {
      while (!exists(path("running"))) sleep_seconds(0.001);
      scene();
    });
    machine.start();
    const std::jthread beside(meanwhile);
    machine.write("running", "");
    EXPECT_EQ(status_of(child), 0);
    machine.pause();
    std::filesystem::remove(path("running"));
    return child;
  }

  /// The rows at the end of the scene.
  Json rows_of(const std::function<void()>& scene) {
    run([&] {
      scene();
      sleep_seconds(0.03);
      joules::regions().save(path("table.json"));
    });
    return table()["regions"];
  }

  /// Runs in the parent, until the scene has ended.
  std::function<void(const std::stop_token&)> meanwhile = [](const std::stop_token&) {};

  Json table() const { return Json::load(path("table.json")); }
  std::string stderr_of(const std::function<void()>& scene) {
    testing::internal::CaptureStderr();
    run(scene);
    return testing::internal::GetCapturedStderr();
  }

  void expect_true(const Json& joules, std::size_t account, double fraction = 0.05) const {
    EXPECT_NEAR(joules.number(), machine.account_joules(account), fraction * machine.account_joules(account))
        << "account " << account;
  }

  sim::Counter& package = machine.add_package(0, {.watts = 0.05});
};

TEST_F(Regions, ThreadsAtOnceGetTheirOwnPowersAndASleeperGetsNothing) {
  // The fit's noise on the 5 W region falls with the root of the scene's length. After a few seconds on a
  // slow machine it is still as large as the bound.
  const Json rows = rows_of([] { sim::two_threads_and_a_sleeper(0.03, 15); });
  for (std::size_t index = 0; index < sim::region_names.size(); ++index)
    expect_true(rows.named(sim::region_names.at(index))["joules"], index);
  EXPECT_LT(rows.named("asleep")["joules"].number(), 0.001 * package.true_joules());
  EXPECT_GE(rows.named("asleep")["seconds"].number(), 14.9);
  EXPECT_EQ(rows.at(0)["name"].string(), "40 W");
  EXPECT_EQ(rows.at(0)["quality"].string(), "measured");
}

TEST_F(Regions, ThoseThatLastMicrosecondsGetTheirOwnPowersIfTheirMixChanges) {
  const Json rows = rows_of([] { sim::call_regions(40e-6, 2); });
  for (std::size_t index = 0; index < sim::region_names.size(); ++index)
    EXPECT_NEAR(rows.named(sim::region_names.at(index))["joules"].number(), machine.account_joules(index),
                0.05 * package.true_joules());
  // The 5 W region can miss this bound, since the background thread's share weighs most on it.
  expect_true(rows.named("15 W")["joules"], 1, 0.15);
}

TEST_F(Regions, OneThatSleepsBetweenBurstsOfWorkGetsNextToNothing) {
  const Json rows = rows_of([] { sim::work_and_sleep_by_turns(0.0013, 0.6); });
  expect_true(rows.named("40 W")["joules"], 2);
  EXPECT_LT(rows.named("asleep")["joules"].number(), 0.03 * package.true_joules());
}

TEST_F(Regions, SelfJoulesNeverExceedTheCounterWhileThreadsComeAndGo) {
  package.set_watts(20);
  const Json rows = rows_of([] {
    joules::Meter meter;
    meter.start();
    const std::jthread reader([&](const std::stop_token& stop) {
      for (; !stop.stop_requested(); sleep_seconds(0.02)) {
        double self_joules = 0;
        for (const auto& row : joules::regions()) {
          EXPECT_FALSE(row.self_joules() < 0 || row.self_joules() > row.joules()) << row.name();
          self_joules += row.self_joules();
        }
        EXPECT_FALSE(self_joules > meter.result().joules() + exactly);
      }
    });
    const sim::Workload workload;
    for (int round = 0; round < 100; ++round) {
      std::array<std::jthread, 3> threads;
      for (std::size_t index = 0; index < threads.size(); ++index)
        threads.at(index) = std::jthread([&, index] { sim::burn_in_region(workload, index, 0.0005); });
    }
  });
  double self_joules = 0;
  for (std::size_t index = 0; index < rows.size(); ++index)
    self_joules += rows.at(index)["self_joules"].number();
  const Json ledger = table()["ledger"];
  EXPECT_NEAR(self_joules, ledger["program"].number(), exactly);
  EXPECT_NEAR(ledger["machine"].number(), table()["joules"].number(), exactly);
  EXPECT_LE(ledger["machine"].number(), package.true_joules());
  EXPECT_EQ(rows.named("40 W")["calls"].number(), 100);
  EXPECT_GT(rows.named("40 W")["joules"].number(), 0.2 * machine.account_joules(2));
}

void descend(int depth) {
  const Region region(depth % 2 == 0 ? "even" : "odd");
  if (depth > 0) return descend(depth - 1);
  burn(20, 0.15, 1);
}

TEST_F(Regions, NestingAddsUpAndRecursionCountsOnce) {
  const Json rows = rows_of([] {
    const Region outer("outer");
    burn(30, 0.15);
    descend(1000);
  });
  const Json outer = rows.named("outer");
  const Json even = rows.named("even");
  const Json odd = rows.named("odd");
  expect_true(outer["self_joules"], 0, 0.1);
  expect_true(even["joules"], 1, 0.1);
  EXPECT_NEAR(outer["joules"].number(), outer["self_joules"].number() + even["joules"].number(), exactly);
  EXPECT_NEAR(even["joules"].number(), even["self_joules"].number() + odd["self_joules"].number(), exactly);
  EXPECT_LT(odd["self_joules"].number(), 0.1 * odd["joules"].number());
  EXPECT_EQ(even["calls"].number(), 501);
  EXPECT_LT(even["seconds"].number(), outer["seconds"].number() - 0.14);
}

TEST_F(Regions, UnmarkedWorkOfAnyThreadIsOutsideAndAGpuIsNobodys) {
  machine.add_gpu(300);
  const Json rows = rows_of([] {
    EXPECT_TRUE(joules::regions().empty());
    sim::burn_in_region(sim::Workload(), 2, 0.15);
    burn(10, 0.15);
    std::thread([] { burn(10, 0.15); }).join();
  });
  expect_true(rows.named("40 W")["joules"], 2, 0.1);
  expect_true(rows.named("[outside regions]")["joules"], 0, 0.1);
  EXPECT_THAT(table()["warnings"].strings(), IsEmpty());
}

TEST_F(Regions, AnExceptionEndsTheRegionsThatItLeaves) {
  const Json rows = rows_of([] {
    EXPECT_THROW(
        {
          JOULES_REGION("outer");
          JOULES_REGION("inner");
          burn(20, 0.1);
          throw std::domain_error("from inside");
        },
        std::domain_error);
    burn(20, 0.1, 1);
  });
  expect_true(rows.named("outer")["joules"], 0, 0.15);
  expect_true(rows.named("[outside regions]")["joules"], 1, 0.15);
  EXPECT_THAT(table()["warnings"].strings(), IsEmpty());
}

TEST_F(Regions, LeavingOutOfOrderOrInAnotherThreadIsAWarning) {
  const Json rows = rows_of([] {
    std::optional<Region> first(std::in_place, "first");
    std::optional<Region> second(std::in_place, "second");
    first.reset();
    second.reset();
    std::thread([&] { first.emplace("moved"); }).join();
    first.reset();
    sleep_seconds(0.3);
  });
  for (const char* name : {"first", "second", "moved"}) EXPECT_LT(rows.named(name)["seconds"].number(), 0.3);
  EXPECT_THAT(table()["warnings"].strings(),
              testing::IsSupersetOf({HasSubstr("before one inside it"), HasSubstr("another thread")}));
}

TEST_F(Regions, OneThatIsOpenAtExitCountsUntilThenWhileAThreadGoesOn) {
  machine.set_variable("JOULES_REGIONS", "out.json");
  const pid_t child = run([&] {
    std::filesystem::current_path(machine.root());
    const Region region("open");
    std::filesystem::current_path("/");
    std::thread([] {
      for (;;) sim::sleep_in_region(0.005);
    }).detach();
    burn(20, 0.3);
    std::exit(0);
  });
  const Json open = Json::load(path("out." + std::to_string(child) + ".json"))["regions"].named("open");
  expect_true(open["joules"], 0, 0.1);
  EXPECT_EQ(open["calls"].number(), 1);
}

TEST_F(Regions, AForkedChildStartsEmptyAndWritesItsOwnFileOnlyIfItHasRegions) {
#ifdef HAS_ADDRESS_SANITIZER
  GTEST_SKIP() << "a fork leaves the sanitizer's allocator locked, and another thread's memory as leaks";
#endif
  std::filesystem::create_directory(path("tables"));
  machine.set_variable("JOULES_REGIONS", path("tables/t.csv"));
  const Json rows = rows_of([] {
    std::optional<Region> across(std::in_place, "across");
    const std::jthread holds_locks([](const std::stop_token& stop) {
      for (; !stop.stop_requested(); std::this_thread::yield()) joules::regions();
    });
    const auto child = [&] {
      avoid_the_parents_stacks();
      across.reset();
      EXPECT_TRUE(joules::regions().empty());
      sim::burn_in_region(sim::Workload(), 2, 0.05);
      sleep_seconds(0.03);
      const auto table = joules::regions();
      ASSERT_EQ(table.size(), 2);
      EXPECT_EQ(table[0].name(), "40 W");
      EXPECT_GT(table[0].joules(), 1);
      EXPECT_THAT(table.warnings(), IsEmpty());
    };
    for (int count = 0; count < 4; ++count) EXPECT_EQ(status_of(start_child(child)), 0);
    EXPECT_EQ(status_of(start_child([] {})), 0);
  });
  EXPECT_EQ(rows.size(), 2);
  EXPECT_GE(rows.named("across")["seconds"].number(), 0.2);
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(path("tables")), {}), 1 + 4);
}

TEST_F(Regions, AProcessWhoseMainHasCalledPthreadExitStillEnds) {
#ifdef __SANITIZE_THREAD__
  GTEST_SKIP() << "the sanitizer's own thread would keep it alive";
#endif
  machine.set_variable("JOULES_REGIONS", path("t.csv"));
  pid_t child = 0;
  // In the child, the thread that forked is the main one, and to return from it is to call pthread_exit.
  std::thread([&] {
    child = ::fork();
    if (child == 0) JOULES_REGION("last");
  }).join();
  ASSERT_GT(child, 0);  // to kill -1 is to kill every process of the user
  const std::string table_path = path("t." + std::to_string(child) + ".csv");
  for (int waits = 0; waits < 1000 && !exists(table_path); ++waits) sleep_seconds(0.01);
  ::kill(child, SIGKILL);
  status_of(child);
  EXPECT_THAT(read_text(table_path), HasSubstr("\nlast,1,"));
}

TEST_F(Regions, NamesStayTextInEveryOutput) {
  const std::vector<std::string> names = {"a,b", "say \"hi\"", "=1+1", "two\nlines\x1b[2J", "", "größe"};
  machine.set_variable("JOULES_REGIONS", "-");
  const std::string printed = stderr_of([&] {
    for (std::string name : names) {
      const Region region(name);
      name.assign(name.size(), '?');
    }
    joules::regions().save(path("table.csv"));
    joules::regions().save(path("table.json"));
  });
  for (const std::string& name : names) EXPECT_EQ(table()["regions"].named(name)["calls"].number(), 1);
  const std::string csv = read_text(path("table.csv"));
  EXPECT_THAT(csv, testing::StartsWith("name,calls,seconds,joules,self_joules,quality\n"));
  for (const char* row : {"\n\"a,b\",1,", "\n\"say \"\"hi\"\"\",1,", "\n'=1+1,1,", "\n\"two\nlines"})
    EXPECT_THAT(csv, HasSubstr(row));
  EXPECT_THAT(printed, testing::AllOf(HasSubstr("\nsay \"hi\"  "), HasSubstr("\n=1+1  "), HasSubstr("größe"),
                                      Not(HasSubstr("\x1b")), Not(HasSubstr("two\n"))));
}

TEST_F(Regions, AFileThatCannotBeWrittenLeavesTheTableOnStderr) {
  const auto scene = [] { JOULES_REGION("precious"); };
  EXPECT_EQ(stderr_of(scene), "");
  machine.set_variable("JOULES_REGIONS", path("missing/t.csv"));
  EXPECT_THAT(stderr_of(scene), testing::AllOf(HasSubstr("create its folder"), HasSubstr("precious")));
  machine.set_variable("JOULES_REGIONS", path("t.txt"));
  EXPECT_THAT(stderr_of(scene), testing::AllOf(HasSubstr(".json or .csv"), HasSubstr("precious")));
}

TEST_F(Regions, EachRowSaysHowFarItCanBeTrusted) {
  const auto scene = [] { sim::burn_in_region(sim::Workload(), 2, 0.02); };
  EXPECT_EQ(rows_of([] { JOULES_REGION("brief"); }).named("brief")["quality"].string(), "unresolved");
  EXPECT_THAT(table()["warnings"].strings(), Contains(HasSubstr("joules::bench")));

  EXPECT_EQ(table()["regions"].named("[outside regions]")["quality"].string(), "measured");

  package.freeze();
  EXPECT_TRUE(rows_of(scene).named("40 W")["joules"].is_null());
  EXPECT_THAT(table()["warnings"].strings(), Contains(HasSubstr("frozen")));

  machine.set_variable("JOULES_SOURCES", "estimate");
  const Json estimated = rows_of(scene).named("40 W");
  EXPECT_EQ(estimated["quality"].string(), "estimated");
  EXPECT_GT(estimated["joules"].number(), 0);

  machine.set_variable("JOULES_TDP", "plenty");
  const Json unavailable = rows_of(scene).named("40 W");
  EXPECT_EQ(unavailable["quality"].string(), "unavailable");
  EXPECT_GE(unavailable["seconds"].number(), 0.02);
  EXPECT_THAT(table()["warnings"].strings(), Contains(HasSubstr("JOULES_TDP")));
}

TEST_F(Regions, OneThatRanOnlyAfterTheCounterFrozeIsMissingNotZero) {
  meanwhile = [&](const std::stop_token& stop) {
    while (!exists(path("freeze")) && !stop.stop_requested()) sleep_seconds(0.005);
    package.freeze();
  };
  const Json rows = rows_of([&] {
    sim::burn_in_region(sim::Workload(), 2, 0.1);
    machine.write("freeze", "");
    sleep_seconds(1.4);
    JOULES_REGION("late");
    burn(20, 0.3);
  });
  EXPECT_EQ(rows.named("40 W")["quality"].string(), "incomplete");
  EXPECT_EQ(rows.named("late")["quality"].string(), "unavailable");
  EXPECT_TRUE(rows.named("late")["joules"].is_null());
}

TEST_F(Regions, EndlessNamesShareOneRow) {
  run([] {
    for (int request = 0; request < 10'500; ++request) JOULES_REGION("request " + std::to_string(request));
    const auto table = joules::regions();
    EXPECT_EQ(table.size(), 10'002);
    EXPECT_THAT(table.to_csv(), HasSubstr("\n[other regions],500,"));
    EXPECT_THAT(table.warnings(), Contains(HasSubstr("too many names")));
  });
}

TEST_F(Regions, TheyWorkFromC) {
  run([&] {
    EXPECT_STREQ(first_failure_of_c_regions(path("table.json").c_str(), [] { burn(20, 0.1); }), nullptr);
  });
  EXPECT_EQ(table()["kind"].string(), "regions");
}

}  // namespace
}  // namespace test
