#include <linux/perf_event.h>
#include <sys/eventfd.h>

#include "os/perf_event.hpp"
#include "source/sources.hpp"
#include "support/support.hpp"

namespace test {
namespace {

namespace source = joules::source;

class PerfPower : public OnSimulatedMachine {
 protected:
  void describe(const std::string& file, const std::string& content) {
    machine.write("sys/bus/event_source/devices/power/" + file, content + "\n");
  }
  void add_event(const std::string& name, const std::string& config,
                 const std::string& scale = "2.3283064365386962890625e-10") {
    describe("events/" + name, "event=" + config);
    describe("events/" + name + ".scale", scale);
  }
};

TEST_F(PerfPower, OpensEachEventOnOneCpuOfEachSocketAndPsysOnce) {
  describe("type", "23");
  describe("cpumask", "0,28");
  machine.write("sys/devices/system/cpu/cpu0/topology/physical_package_id", "1\n");
  machine.write("sys/devices/system/cpu/cpu28/topology/physical_package_id", "0\n");
  add_event("energy-pkg", "0x02");
  add_event("energy-ram", "0x03");
  add_event("energy-psys", "0x05");
  // An eventfd reads as a perf counter does: eight bytes, here holding what was asked for.
  const auto finding = source::find_perf_power_with(
      source::Settings::from_environment(), [](std::uint32_t type, std::uint64_t config, int cpu) {
        return joules::os::File(
            ::eventfd(type * 10000 + static_cast<unsigned>(config) * 100 + cpu, EFD_CLOEXEC));
      });
  std::vector<std::string> opened;
  for (const auto& sensor : finding.sensors) {
    opened.push_back(sensor->channel.name + " " + std::to_string(sensor->read(0).count));
    EXPECT_EQ(sensor->channel.joules_per_count, 0x1p-32);
  }
  EXPECT_THAT(opened, ElementsAre("package-1 230200", "package-0 230228", "dram-1 230300", "dram-0 230328",
                                  "psys 230500"));
}

TEST_F(PerfPower, AnAmdSocketCountsOnceAndIntelsDiesEach) {
  describe("type", "23");
  describe("cpumask", "0,8,16,24");
  for (const int cpu : {0, 8, 16, 24}) {
    machine.write("sys/devices/system/cpu/cpu" + std::to_string(cpu) + "/topology/physical_package_id",
                  std::to_string(cpu / 16) + "\n");
  }
  add_event("energy-pkg", "0x02");
  for (const auto& [vendor, count] : {std::pair("AuthenticAMD", 2), std::pair("GenuineIntel", 4)}) {
    machine.set_cpu({.vendor = vendor, .sockets = 2});
    const auto finding = source::find_perf_power_with(source::Settings::from_environment(), [](auto...) {
      return joules::os::File(::eventfd(1, EFD_CLOEXEC));
    });
    EXPECT_EQ(finding.sensors.size(), count) << vendor;
    EXPECT_EQ(finding.sensors.back()->channel.name, "package-1");
  }
}

TEST_F(PerfPower, AGuestsOnlyCounterIsLeftOutIfItStandsStill) {
  describe("type", "23");
  describe("cpumask", "0");
  add_event("energy-psys", "0x05");
  machine.set_cpu({.is_guest = true});
  const auto find = [](const std::string& counter) {
    return source::find_perf_power_with(source::Settings::from_environment(),
                                        [&](auto...) { return joules::os::File::open(counter); });
  };
  EXPECT_THAT(find("/dev/zero").sensors, IsEmpty());
  EXPECT_THAT(find("/dev/zero").reason, HasSubstr("stands still"));
  EXPECT_EQ(find(machine.write("moving", "12345678")).sensors.size(), 1);
}

TEST_F(PerfPower, ARefusalNamesTheSettingAndWhatItExposes) {
  describe("type", "23");
  describe("cpumask", "0");
  add_event("energy-pkg", "0x02");
  const auto finding = source::find_perf_power_with(source::Settings::from_environment(), [](auto...) {
    errno = EACCES;
    return joules::os::File(-1);
  });
  EXPECT_THAT(finding.reason, HasSubstr("no permission"));
  EXPECT_THAT(finding.fix, testing::AllOf(HasSubstr("/etc/sysctl.d"), HasSubstr("exposes")));
}

// The kernel's CPU clock counts nanoseconds: at 50 nJ each, it is a real perf counter of 50 W.
TEST_F(PerfPower, StandsInWherePowercapCannotBeRead) {
  if (!joules::os::open_perf_counter(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK, 0))
    SKIP_WITHOUT_PERF("machine-wide perf events are not allowed");
  machine.write("sys/class/powercap/intel-rapl:0/name", "package-0\n");
  describe("type", std::to_string(PERF_TYPE_SOFTWARE));
  describe("cpumask", "0");
  add_event("energy-pkg", "0x00", "5e-8");
  const auto m = joules::measure([] { sleep_seconds(0.5); });
  EXPECT_EQ(domain(m, "package-0").source(), "perf");
  EXPECT_NEAR(m.watts(), 50, 2);
}

}  // namespace
}  // namespace test
