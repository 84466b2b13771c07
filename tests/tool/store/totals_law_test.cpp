// A result's total is the same live, and read back from any file that Joules writes.
#include "cppJoules.h"
#include "import/saved_runs.hpp"
#include "store/profile_log.hpp"
#include "store/run_json.hpp"
#include "support/process.hpp"
#include "support/support.hpp"

#include <filesystem>

namespace test {
namespace {

struct Scene {
  const char* name;
  void (*build)(sim::Machine&);
};

void add_unreadable(sim::Machine& machine, const std::string& id, const std::string& name) {
  machine.write("sys/class/powercap/" + id + "/name", name + "\n");
  machine.write("sys/class/powercap/" + id + "/energy_uj", "unreadable");
}

const Scene total_scenes[] = {{"Laptop",
                               [](sim::Machine& machine) {
                                 machine.add_package(0, {.watts = 20});
                                 machine.add_dram(0, {.watts = 2});
                                 machine.add_zone("intel-rapl:0:0", "core", {.watts = 9});
                                 machine.add_zone("intel-rapl:0:1", "unheard-of", {.watts = 1});
                                 machine.add_zone("intel-rapl:1", "psys", {.watts = 90});
                                 machine.add_gpu(50);
                               }},
                              {"Unprivileged",
                               [](sim::Machine& machine) {
                                 add_unreadable(machine, "intel-rapl:0", "package-0");
                                 add_unreadable(machine, "intel-rapl:0:0", "dram");
                                 add_unreadable(machine, "intel-rapl:1", "psys");
                                 machine.add_gpu(50);
                               }},
                              {"OnlyPsys",
                               [](sim::Machine& machine) {
                                 add_unreadable(machine, "intel-rapl:0", "package-0");
                                 machine.add_zone("intel-rapl:1", "psys", {.watts = 90});
                                 machine.add_gpu(50);
                               }},
                              {"PowerFile",
                               [](sim::Machine& machine) {
                                 add_unreadable(machine, "intel-rapl:0", "package-0");
                                 machine.set_variable("JOULES_POWER_FILE", machine.write("watts", "120\n"));
                                 machine.add_gpu(50);
                               }},
                              {"OneSocketLost", [](sim::Machine& machine) {
                                 machine.add_package(0, {.watts = 20});
                                 add_unreadable(machine, "intel-rapl:1", "package-1");
                               }}};

class TotalsLaw : public OnSimulatedMachine, public testing::WithParamInterface<Scene> {
 protected:
  void SetUp() override { GetParam().build(machine); }

  joules::Measurement read_back(const std::string& name) const {
    return joules::import::read_saved_runs({{path(name), path(name)}}).series.at(0).runs.at(0).measurement;
  }

  static void expect_same(const joules::Measurement& read, const joules::Measurement& live) {
    EXPECT_EQ(names_in_total(read), names_in_total(live));
    EXPECT_EQ(read.quality(), live.quality());
    EXPECT_DOUBLE_EQ(read.joules(), live.joules());
  }
};

TEST_P(TotalsLaw, HoldsForTheLibrarysFiles) {
  EnergyTracker tracker;
  tracker.start();
  const joules::Measurement live = measure_for(machine, 0.25);
  tracker.stop();
  tracker.calculate_energy();
  tracker.save_csv(path("tracker.csv"));
  // The tracker's interval is a little longer, so only the domains that it adds up can be held to the
  // meter's.
  EXPECT_EQ(names_in_total(read_back("tracker.csv")), names_in_total(live));
  for (const char* name : {"m.json", "m.csv"}) {
    live.save(path(name));
    expect_same(read_back(name), live);
  }
}

TEST_P(TotalsLaw, HoldsForTheCommandsFiles) {
  machine.start();
  const Outcome outcome = run_joules(
      {"run", "-o", path("results"), "--export-json", "-", "--export-csv", path("run.csv"), "sleep", "0.25"});
  const joules::Measurement live = joules::store::read_run(outcome.out, "stdout").measurement;
  ASSERT_GT(live.joules(), 0);
  expect_same(read_back("run.csv"), live);
  const std::string folder = std::filesystem::directory_iterator(path("results"))->path();
  const joules::profile::Run logged = joules::store::load_log(folder).run;
  expect_same(logged.measurement, live);
  EXPECT_NEAR(logged.ledger.cpu_joules() + logged.ledger.gpu, live.joules(), 1e-9);
}

INSTANTIATE_TEST_SUITE_P(On, TotalsLaw, testing::ValuesIn(total_scenes),
                         [](const auto& scene) { return scene.param.name; });

}  // namespace
}  // namespace test
