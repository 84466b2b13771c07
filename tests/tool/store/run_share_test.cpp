// A saved run opens with the share that it printed.
#include <filesystem>

#include "domain/measurement.hpp"
#include "store/profile_log.hpp"
#include "store/run_json.hpp"
#include "support/json.hpp"
#include "support/process.hpp"
#include "support/support.hpp"
#include "workflow/saved_result.hpp"

namespace test {
namespace {

class RunShare : public OnSimulatedMachine {
 protected:
  // One second of 10 J, in which a fit gives the program everything. It is saved as 0.1.0 did, without
  // weights.
  joules::profile::Run save_without_weights(const joules::attribute::Ledger& printed) const {
    const joules::detail::DomainData package{.name = "package-0",
                                             .kind = Kind::package,
                                             .joules = 10,
                                             .quality = Quality::measured,
                                             .in_total = true};
    const joules::profile::Recording recording{
        .run = {.command = {"old"},
                .measurement = joules::detail::Access::make({package}, 1, {}, {}),
                .ledger = printed}};
    joules::store::ProfileLogWriter log(path("profile.joules"));
    log.add(recording, {.end_ns = 1'000'000'000, .joules = 10, .activities = {{0, 1}}, .running_seconds = 1});
    log.finish(recording, false);
    return recording.run;
  }

  double opened_share() const {
    const joules::workflow::SavedResult result(machine.root());
    EXPECT_EQ(result.run.measurement.joules(), 10);
    EXPECT_DOUBLE_EQ(result.run.ledger.cpu_joules(), 10);
    EXPECT_DOUBLE_EQ(result.timeline(1).spans.at(0).program_joules, result.run.ledger.program);
    return result.run.ledger.program;
  }
};

TEST_F(RunShare, ComesFromTheWeightsThatTheRunStored) {
  machine.add_package(0, {.watts = 10});
  machine.start();
  const Json printed = Json::parse(
      run_joules({"run", "-o", path("results"), "--export-json", "-", program("sim-burn"), "30", "0.5"}).out);
  const std::string folder = std::filesystem::directory_iterator(path("results"))->path();
  EXPECT_TRUE(joules::store::read_log(folder).has_weights);
  std::filesystem::remove(folder + "/summary.json");
  const Json reported = Json::parse(run_joules({"report", folder, "--export-json", "-"}).out);
  EXPECT_GT(printed["program_joules"].number(), 0);
  EXPECT_THAT(printed.lost_in(reported), IsEmpty());
}

TEST_F(RunShare, OfAnOldFileComesFromItsSummaryOrItsLastStateOrANewFit) {
  save_without_weights({});
  EXPECT_DOUBLE_EQ(opened_share(), 10);
  joules::profile::Run run = save_without_weights({.program = 7, .idle = 3});
  EXPECT_EQ(opened_share(), 7);

  run.ledger = {.program = 6, .other = 4};
  machine.write("summary.json", joules::store::run_json(run));
  EXPECT_EQ(opened_share(), 6);
  machine.write("summary.json", R"({"seconds": 2, "domains": [], "program_joules": 5})");
  EXPECT_EQ(opened_share(), 7);
  machine.write("summary.json", "{");
  EXPECT_EQ(opened_share(), 7);
}

}  // namespace
}  // namespace test
