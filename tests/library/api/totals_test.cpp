// Which domains add up to the total, and which source each comes from.
#include <cmath>

#include "sim/workload.hpp"
#include "support/json.hpp"
#include "support/support.hpp"

namespace test {
namespace {

using Totals = OnSimulatedMachine;

TEST_F(Totals, ALaptopCountsNeitherPsysNorPartsNorTheMmioCopy) {
  auto& package = machine.add_package(0, {.watts = 4});
  machine.add_zone("intel-rapl:0:0", "core", {.watts = 1});
  auto& dram = machine.add_dram(0, {.watts = 0.5});
  machine.add_zone("intel-rapl:1", "psys", {.watts = 10});
  machine.add_mirror(package, "intel-rapl-mmio:0", "package-0");
  const auto m = measure_for(machine, 0.05);
  EXPECT_NEAR(m.joules(), package.true_joules() + dram.true_joules(), exactly);
  EXPECT_THAT(names_in_total(m), ElementsAre("dram-0", "package-0"));
  EXPECT_EQ(m.domains().size(), 4);
  EXPECT_EQ(domain(m, "psys").kind(), Kind::machine);
  EXPECT_EQ(domain(m, "core-0").kind(), Kind::part);
}

TEST_F(Totals, MmioFillsInADomainThatTheMainBusLacks) {
  auto& package = machine.add_package(0, {.watts = 4});
  machine.add_mirror(package, "intel-rapl-mmio:0", "package-0");
  auto& dram = machine.add_zone("intel-rapl-mmio:0:0", "dram", {.watts = 1});
  const auto m = measure_for(machine, 0.02);
  EXPECT_NEAR(m.joules(), package.true_joules() + dram.true_joules(), exactly);
}

TEST_F(Totals, PsysReplacesEverythingWhereNoPackageCanBeRead) {
  make_unreadable(machine.add_package(0, {.watts = 4}).path());
  machine.add_dram(0, {.watts = 1});
  machine.add_gpu(3);
  auto& psys = machine.add_zone("intel-rapl:1", "psys", {.watts = 10});
  const AsOrdinaryUser user;
  const auto m = measure_for(machine, 0.02);
  EXPECT_THAT(names_in_total(m), ElementsAre("psys"));
  EXPECT_NEAR(m.joules(), psys.true_joules(), exactly);
}

TEST_F(Totals, AServerAddsBothSocketsByTheirNamesNotTheirZoneNumbers) {
  auto& second = machine.add_zone("intel-rapl:0", "package-1", {.watts = 70});
  auto& second_dram = machine.add_zone("intel-rapl:0:0", "dram", {.watts = 7});
  auto& first = machine.add_zone("intel-rapl:a", "package-0", {.watts = 90});
  auto& first_dram = machine.add_zone("intel-rapl:a:0", "dram", {.watts = 9});
  const auto m = measure_for(machine, 0.05);
  EXPECT_NEAR(domain(m, "dram-1").joules(), second_dram.true_joules(), exactly);
  EXPECT_NEAR(domain(m, "package-0").joules(), first.true_joules(), exactly);
  EXPECT_NEAR(
      m.joules(),
      first.true_joules() + second.true_joules() + first_dram.true_joules() + second_dram.true_joules(),
      exactly);
}

TEST_F(Totals, AnAmdSocketRepeatedForEachDieCountsOnce) {
  machine.set_cpu({.name = "AMD EPYC 9654 96-Core Processor", .vendor = "AuthenticAMD"});
  auto& socket = machine.add_zone("intel-rapl:0", "package-0-die-0", {.watts = 100});
  for (const std::string die : {"1", "2", "3"})
    machine.add_mirror(socket, "intel-rapl:" + die, "package-0-die-" + die);
  const auto m = measure_for(machine, 0.05);
  EXPECT_THAT(names_in_total(m), ElementsAre("package-0"));
  EXPECT_NEAR(m.joules(), socket.true_joules(), exactly);
}

TEST_F(Totals, IndependentDiesAddUp) {
  for (const std::string vendor : {"GenuineIntel", "AuthenticAMD"}) {
    sim::Machine own;
    own.set_cpu({.vendor = vendor});
    auto& first = own.add_zone("intel-rapl:0", "package-0-die-0", {.watts = 60});
    auto& second = own.add_zone("intel-rapl:1", "package-0-die-1",
                                {.watts = 45, .start_joules = vendor == "GenuineIntel" ? 1.0 : 500.0});
    const auto m = measure_for(own, 0.05);
    EXPECT_NEAR(domain(m, "package-0").joules(), first.true_joules() + second.true_joules(), exactly)
        << vendor;
  }
}

TEST_F(Totals, HwmonStandsInForPowercapButIsNeverAddedToIt) {
  make_unreadable(machine.add_package(0, {.watts = 30}).path());
  machine.write("sys/class/hwmon/hwmon3/name", "zenergy\n");
  machine.write("sys/class/hwmon/hwmon3/energy1_label", "Ecore000\n");
  machine.add_counter_file("sys/class/hwmon/hwmon3/energy1_input", {.watts = 5});
  machine.write("sys/class/hwmon/hwmon3/energy17_label", "Esocket0\n");
  auto& socket = machine.add_counter_file("sys/class/hwmon/hwmon3/energy17_input", {.watts = 30});
  machine.write("sys/class/hwmon/hwmon4/name", "unknown_chip\n");
  machine.add_counter_file("sys/class/hwmon/hwmon4/energy1_input", {.watts = 500});
  const AsOrdinaryUser user;
  const auto m = measure_for(machine, 0.05);
  EXPECT_EQ(domain(m, "package-0").source(), "hwmon");
  EXPECT_NEAR(m.joules(), socket.true_joules(), exactly);
  EXPECT_EQ(m.quality(), Quality::measured);
}

TEST_F(Totals, WithoutACounterTheEstimateIsLabelledAndKeepsItsInputs) {
  machine.set_cpu({.name = "Intel(R) Core(TM) i5-10210U CPU @ 1.60GHz"});
  const auto m = joules::measure([] { sim::Workload().burn(0, 0.02); });
  EXPECT_THAT(names_in_total(m), ElementsAre("estimated-cpu"));
  EXPECT_EQ(m.quality(), Quality::estimated);
  EXPECT_GT(m.watts(), 0.12 * 15);
  EXPECT_LE(m.watts(), 1.021 * 1.25 * 15);
  EXPECT_THAT(m.warnings(), ElementsAre(HasSubstr("estimated")));
  EXPECT_EQ(Json::parse(m.to_json())["context"]["estimate"]["tdp_watts_per_socket"].number(), 15);
}

TEST_F(Totals, TheEstimateFollowsTheMachinesLoad) {
  machine.set_cpu({.sockets = 2, .threads = 1000});
  machine.set_variable("JOULES_TDP", "100");
  machine.write("proc/stat", "cpu  1000 0 1000 5000 0 0 0 0 0 0\n");
  const auto m = joules::measure([&] {
    machine.write("proc/stat", "cpu  1300 100 1100 5400 100 0 0 0 300 0\n");
    sleep_seconds(0.02);
  });
  EXPECT_NEAR(m.watts(), 2 * 75, 1);
}

TEST_F(Totals, AStillOrBrokenProcStatGivesFiniteNumbers) {
  for (const char* stat : {"cpu  1 0 1 5 0 0 0 0 0 0\n", "", "nonsense"}) {
    sim::Machine own;
    own.set_cpu({.threads = 1000});
    own.set_variable("JOULES_TDP", "100");
    own.write("proc/stat", stat);
    EXPECT_NEAR(joules::measure([] { sleep_seconds(0.02); }).watts(), 12, 0.5) << stat;
  }
}

TEST_F(Totals, AGuestIsBilledForItsShareOfTheProcessor) {
  const auto full_load_watts = [](int threads, const std::string& name) {
    sim::Machine own;
    own.set_cpu({.name = name, .threads = threads, .is_guest = true});
    return Json::parse(joules::measure([] {}).to_json())["context"]["estimate"]["curve"].at(3).at(1).number();
  };
  for (const char* name : {"Mystery CPU", "AMD EPYC 7763 64-Core Processor"}) {
    EXPECT_NEAR(full_load_watts(64, name) / full_load_watts(2, name), 32, 1e-9) << name;
  }
}

TEST_F(Totals, UnreadableCountersAreListedBesideTheEstimate) {
  make_unreadable(machine.add_package(0, {.watts = 30}).path());
  make_unreadable(machine.add_dram(0, {.watts = 3}).path());
  const AsOrdinaryUser user;
  const auto m = measure_for(machine, 0.02);
  EXPECT_THAT(names_in_total(m), ElementsAre("estimated-cpu"));
  EXPECT_EQ(domain(m, "dram-0").quality(), Quality::unavailable);
  EXPECT_THAT(m.warnings(), ElementsAre(HasSubstr("estimated"), HasSubstr("Permission denied")));
}

TEST_F(Totals, NamedSourcesReplaceDiscovery) {
  machine.add_package(0, {.watts = 30});
  machine.set_variable("JOULES_SOURCES", " Estimate, ");
  EXPECT_THAT(names_in_total(measure_for(machine, 0.01)), ElementsAre("estimated-cpu"));
  machine.set_variable("JOULES_SOURCES", "hwmon");
  const auto nothing = measure_for(machine, 0.01);
  EXPECT_TRUE(std::isnan(nothing.joules()));
  EXPECT_THAT(nothing.warnings(), Contains(HasSubstr("hwmon")));
}

TEST_F(Totals, BadSettingsAreRefusedByName) {
  for (const auto& [name, value] :
       std::multimap<std::string, std::string>{{"JOULES_SOURCES", "rapl"},
                                               {"JOULES_TDP", "lots"},
                                               {"JOULES_TDP", "-5"},
                                               {"JOULES_ROOT", "/no/such/folder"}}) {
    sim::Machine own;
    own.set_variable(name, value);
    EXPECT_THAT(error_of([] { const joules::Meter meter; }),
                testing::AllOf(HasSubstr(name), HasSubstr(value)));
  }
}

TEST_F(Totals, RequireMeasuredThrowsBeforeTheWork) {
  bool ran = false;
  EXPECT_THAT(error_of([&] { joules::measure([&] { ran = true; }, {.require_measured = true}); }),
              HasSubstr("joules doctor"));
  EXPECT_FALSE(ran);
  sim::Machine other;
  other.add_package(0, {.watts = 30});
  EXPECT_EQ(joules::measure([&] { other.run_for(0.02); }, {.require_measured = true}).quality(),
            Quality::measured);
}

}  // namespace
}  // namespace test
