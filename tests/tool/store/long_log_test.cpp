// A log that has passed its first 8 MB.
#include <filesystem>
#include <random>

#include "domain/measurement.hpp"
#include "store/profile_log.hpp"
#include "support/support.hpp"

namespace test {
namespace {

using namespace joules;

class LongLog : public OnSimulatedMachine {
 protected:
  static constexpr std::uint32_t site_count = 300;
  static constexpr std::int64_t window_ns = 10'000'000;

  void SetUp() override {
    profile::CallTable& calls = recording.profile->calls;
    for (std::uint32_t site = 0; site < site_count; ++site) {
      const std::uint32_t function = calls.add_function({.name = "f" + std::to_string(site)});
      calls.add_site({calls.add_frame(profile::Trie::root, function, false)});
    }
  }

  /// Sixteen busy threads at 100 W.
  void record_seconds(int seconds) {
    for (int count = 0; count < 100 * seconds; ++count) {
      attribute::Window window{now_ns, now_ns + window_ns, 1};
      window.domain_joules = {1};
      window.running_seconds = window.seconds();
      for (std::uint32_t site = random() % 4; site < site_count; site += 4) {
        const double cpu_seconds = 1e-9 * static_cast<double>(1 + random() % 4'000'000);
        window.activities.push_back({site, cpu_seconds, site});
        cpu_seconds_of_site[site] += cpu_seconds;
      }
      log.add(recording, window);
      now_ns += window_ns;
      if (count % 100 != 99) continue;
      const double all_seconds = 1e-9 * static_cast<double>(now_ns);
      const detail::DomainData package{.name = "package-0",
                                       .kind = Kind::package,
                                       .joules = 100 * all_seconds,
                                       .quality = Quality::measured,
                                       .in_total = true};
      recording.run.measurement = detail::Access::make({package}, all_seconds, {}, {});
      log.checkpoint(recording);
    }
  }
  double size_bytes() const { return static_cast<double>(std::filesystem::file_size(file)); }

  const std::string file = path("profile.joules");
  profile::Recording recording{.run = {.command = {"long"}},
                               .domain_names = {"package-0"},
                               .profile = profile::Profile{{.sampler = "perf", .period_ns = 2'000'000}}};
  store::ProfileLogWriter log{file};
  std::array<double, site_count> cpu_seconds_of_site{};
  std::int64_t now_ns = 0;
  std::mt19937 random{1};
};

TEST_F(LongLog, GrowsSlowlyAndKeepsEveryJouleAndEverySitesTime) {
  // A long name spares the test the minutes of windows that come first.
  recording.profile->calls.add_function({.name = std::string(7'800'000, 'x')});
  record_seconds(2);
  const double before_bytes = size_bytes();
  record_seconds(1);
  EXPECT_GT(size_bytes() - before_bytes, 3 * store::WindowJoiner::most_bytes_per_second);
  record_seconds(10);
  const double joined_bytes = size_bytes();
  record_seconds(5);
  EXPECT_LT((size_bytes() - joined_bytes) / 5, store::WindowJoiner::most_bytes_per_second);
  log.finish(recording);

  const cluster::RankRecording opened = store::load_log(file);
  EXPECT_EQ(opened.run.measurement.quality(), Quality::measured);
  EXPECT_NEAR(opened.run.ledger.program, 1800, 1e-6);
  for (const auto& [site, cost] : opened.profile->costs)
    EXPECT_NEAR(cost.cpu_seconds, cpu_seconds_of_site[site], 1e-6);
}

TEST_F(LongLog, DamageInADeflatedChunkIsRefusedAndACutOneIsLeftOut) {
  recording.profile->calls.add_function({.name = std::string(8'100'000, 'x')});
  record_seconds(1);
  log.finish(recording);
  std::string bytes = read_text(file);
  ASSERT_LT(bytes.size(), 300'000);
  EXPECT_EQ(store::load_log(file).profile->calls.functions().back().name.size(), 8'100'000);
  EXPECT_TRUE(store::load_log(machine.write("cut.joules", bytes.substr(0, bytes.size() - 1))).is_cut_short);
  bytes[1000] ^= 1;
  EXPECT_THAT(error_of([&] { store::load_log(machine.write("damaged.joules", bytes)); }),
              HasSubstr("corrupt"));
}

TEST(WindowJoiner, PooledThreadsKeepTheirTimeAndTheirKindsSites) {
  profile::TaskTable tasks{.processes = {{1, 0, "server"}}};
  attribute::Window window{0, 1'000'000'000};
  for (std::uint32_t task = 0; task < 9; ++task) {
    tasks.threads.push_back({0, 1, task < 8 ? "worker" + std::to_string(task) : "io"});
    for (std::uint32_t site = 0; site < 50; ++site)
      window.activities.push_back({0, 1e-5 * (1 + task) * (1 + site), task < 8 ? site : 50, task});
  }
  store::WindowJoiner joiner;
  while (!joiner.is_pooling()) joiner.adapt(1e6);
  joiner.add(window);
  const attribute::Window pooled = joiner.take(tasks).value_or(attribute::Window{});
  EXPECT_LE(pooled.activities.size(), 50U + 9);
  std::array<attribute::Ledger, 2> ledgers;
  ledgers[0].add(window, {std::vector<double>(window.activities.size())});
  ledgers[1].add(pooled, {std::vector<double>(pooled.activities.size())});
  for (const auto by : {&attribute::Ledger::by_site, &attribute::Ledger::by_task}) {
    for (std::size_t index = 0; index < (ledgers[0].*by).size(); ++index)
      EXPECT_NEAR((ledgers[1].*by).at(index).cpu_seconds, (ledgers[0].*by)[index].cpu_seconds, 1e-9);
  }
  for (const attribute::Activity& activity : pooled.activities)
    EXPECT_EQ(activity.site == 50, activity.task == 8);
}

}  // namespace
}  // namespace test
