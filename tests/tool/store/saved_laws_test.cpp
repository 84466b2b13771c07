// Save, then load: for profiles that are made up from a seed.
#include <filesystem>
#include <random>

#include "domain/measurement.hpp"
#include "import/run_table_reader.hpp"
#include "os/system.hpp"
#include "store/profile_log.hpp"
#include "store/result_json.hpp"
#include "store/run_json.hpp"
#include "support/support.hpp"

namespace test {
namespace {

using joules::cluster::Result;
using joules::store::load_log;

class SavedLaws : public OnSimulatedMachine {
 protected:
  std::uint32_t below(std::size_t limit) { return static_cast<std::uint32_t>(random() % limit); }
  double up_to(double largest) { return largest * (1 + below(1'000'000)) / 1e6; }
  std::string any_text() {
    const std::array pieces = {"a", "b::", "<", "\"", ",", ";", "\n", "\\", " ", "µ", "=", "\x01"};
    std::string text = "f";
    for (auto left = below(6); left > 0; --left) text += pieces[below(pieces.size())];
    return text;
  }

  void add_any_site(joules::profile::CallTable& calls) {
    const std::uint32_t file = calls.add_path(any_text());
    const std::uint32_t function =
        calls.add_function({any_text(), below(file + 1), {file, below(99)}, below(2) == 0, below(2) == 0});
    const std::uint32_t caller = below(calls.stacks().size());
    calls.add_site({calls.add_frame(caller, function, caller != 0 && below(2) == 0), {file, below(99)}});
  }

  // Returns it with the costs that its windows have in memory.
  Result save_any_profile() {
    Result profile{
        {.pid = 42,
         .start_unix_ns = below(UINT32_MAX),
         .domain_names = {"package-0"},
         .weights = {up_to(20), NAN, up_to(20), up_to(20), {up_to(40), up_to(40) - 5}},
         .profile = joules::profile::Profile{.sampling = {"perf", 1'000'000, below(999), below(9), below(9)},
                                             .filters = {any_text()}}}};
    joules::profile::CallTable& calls = profile.profile->calls;
    profile.run.command = {any_text(), any_text()};
    profile.run.work = up_to(1e9);
    joules::store::ProfileLogWriter log(path("profile.joules"));
    joules::attribute::Attributor attributor({.fixed_weights = profile.weights}, joules::attribute::keep_none,
                                             {});
    joules::detail::DomainData package{"package-0", Kind::package, 0, Quality::measured};
    package.in_total = true;
    std::int64_t now_ns = 0;
    for (auto left = 1 + below(30); left > 0; --left) {
      add_any_site(calls);
      joules::attribute::Window window{now_ns, now_ns + 1 + below(50'000'000), up_to(2)};
      window.domain_joules = {window.joules};
      window.other_cpu_seconds = up_to(0.05);
      for (auto count = below(4); count > 0; --count) {
        const std::uint32_t site = below(calls.sites().size());
        window.add_activity({calls.fit_path_of(site), below(10'000'000) * 1e-9, site});
      }
      now_ns = window.end_ns;
      package.joules += window.joules;
      profile.run.measurement =
          joules::detail::Access::make({package}, joules::os::to_seconds(now_ns), {}, {});
      log.add(profile, window);
      if (below(4) == 0) log.checkpoint(profile);
      attributor.add(window);
    }
    log.finish(profile);
    profile.set_ledger(attributor.finish().ledger());
    return profile;
  }

  std::mt19937_64 random{1};
};

TEST_F(SavedLaws, AProfileOpensAsItWasSaved) {
  for (int trial = 0; trial < 100; ++trial) {
    const Result saved = save_any_profile();
    const Result opened{load_log(path("profile.joules"))};
    ASSERT_EQ(joules::store::result_json(opened), joules::store::result_json(saved)) << trial;
    ASSERT_TRUE(opened.profile->calls.sites() == saved.profile->calls.sites()) << trial;
  }
}

TEST_F(SavedLaws, AProfileThatIsCutAnywhereIsIncompleteAndBalances) {
  int opened_count = 0;
  for (int trial = 0; trial < 200; ++trial) {
    const double whole_joules = save_any_profile().run.measurement.joules();
    std::filesystem::resize_file(path("profile.joules"),
                                 below(std::filesystem::file_size(path("profile.joules"))));
    joules::profile::Run run;
    const std::string error = error_of([&] { run = load_log(path("profile.joules")).run; });
    if (error.find("first second") != std::string::npos || error.find("not a profile") != std::string::npos)
      continue;
    ++opened_count;
    ASSERT_EQ(run.measurement.quality(), Quality::incomplete) << trial << error;
    ASSERT_LE(run.measurement.joules(), whole_joules);
    ASSERT_NEAR(run.ledger.program + run.ledger.other + run.ledger.idle, run.measurement.joules(), 1e-9)
        << trial;
  }
  EXPECT_GT(opened_count, 100);
}

TEST_F(SavedLaws, AProfileWhoseTailIsZerosOpensLikeOneThatIsCutThere) {
  const auto open = [&] {
    std::string json;
    const std::string error =
        error_of([&] { json = joules::store::result_json({load_log(path("profile.joules"))}); });
    return json + error;
  };
  for (int trial = 0; trial < 200; ++trial) {
    save_any_profile();
    const std::string bytes = read_text(path("profile.joules"));
    // A cut before a zero would be undone.
    const std::size_t size = bytes.find_first_not_of('\0', 17 + below(bytes.size() - 17));
    std::filesystem::resize_file(path("profile.joules"), size);
    const std::string cut = open();
    std::filesystem::resize_file(path("profile.joules"), size + 1 + below(2 * bytes.size()));
    ASSERT_EQ(open(), cut) << trial;
    ASSERT_THAT(cut, HasSubstr("cut short"));
  }
}

TEST_F(SavedLaws, ARunOpensAsItWasExported) {
  std::set<std::string> followed;
  using namespace joules::store;
  using joules::import::read_runs_csv;
  for (int trial = 0; trial < 100; ++trial) {
    const joules::profile::Run saved = save_any_profile().run;
    ASSERT_EQ(run_json(read_run(run_json(saved), "run.json")), run_json(saved));
    const joules::profile::Run row =
        read_runs_csv({"run.csv", run_csv(saved), {}, followed}).series.at(0).runs.at(0);
    ASSERT_EQ(row.measurement.joules(), saved.measurement.joules()) << run_csv(saved);
    ASSERT_EQ(row.ledger.program, saved.ledger.program);
    ASSERT_EQ(row.work, saved.work);
  }
}

}  // namespace
}  // namespace test
