// The decoding of Windows' sources, over made-up devices.
#include "os/dynamic_library.hpp"
#include "source/cpu/emi.hpp"
#include "source/sources.hpp"
#include "support/findings.hpp"
#include "support/support.hpp"

namespace test {
namespace {

namespace emi = joules::source::emi;
using testing::DoubleNear;
using testing::Pair;

// Laid out from the SDK's description, with none of Joules' offsets.
struct EnergyMeter {
  struct Channel {
    std::string name;
    double joules;
    std::uint32_t unit = 0;
  };
  std::vector<Channel> channels;
  std::uint16_t version = 2;
  bool pads_names = true;
  std::size_t longest_answer = SIZE_MAX;

  template <typename Number>
  static std::string bytes_of(Number number) {
    return {reinterpret_cast<const char*>(&number), sizeof number};
  }

  std::string sized_name(const Channel& channel) const {
    std::string utf16;
    for (const char c : channel.name + '\0') utf16 += {c, '\0'};
    if (pads_names) utf16.resize(100, 'x');
    return bytes_of(static_cast<std::uint16_t>(utf16.size())) + utf16;
  }

  std::string metadata() const {
    const std::string maker_model_and_revision(32 + 32 + 2, 'M');
    if (version == 1) return bytes_of(channels[0].unit) + maker_model_and_revision + sized_name(channels[0]);
    std::string bytes = maker_model_and_revision + bytes_of(static_cast<std::uint16_t>(channels.size()));
    for (const Channel& channel : channels) bytes += bytes_of(channel.unit) + sized_name(channel);
    return bytes;
  }

  std::ptrdiff_t operator()(std::uint32_t request, std::span<char> buffer) const {
    std::string answer;
    if (request == 0x224000) answer = bytes_of(version);
    if (request == 0x224004) answer = bytes_of(static_cast<std::uint32_t>(metadata().size()));
    if (request == 0x224008) answer = metadata();
    for (std::size_t index = 0; request == 0x22400C && index < channels.size(); ++index)
      answer += bytes_of(static_cast<std::uint64_t>(channels[index].joules / 3600 * 1e12)) +
                bytes_of(std::uint64_t{7});
    if (answer.size() > buffer.size()) return -EINVAL;
    return static_cast<std::ptrdiff_t>(answer.copy(buffer.data(), longest_answer));
  }
};

auto has_joules(const std::string& name, double joules) { return Pair(name, DoubleNear(joules, 1e-6)); }

std::vector<std::string> counted(joules::source::Finding finding) {
  joules::source::mark_total(finding.sensors);
  std::vector<std::string> names;
  for (const auto& sensor : finding.sensors) {
    if (sensor->channel.in_total) names.push_back(sensor->channel.name);
  }
  return names;
}

TEST(Emi, AnIntelPackageAndItsDramCountAndItsPlanesDoNot) {
  for (const bool pads_names : {true, false}) {
    EnergyMeter meter{.channels = {{"RAPL_Package0_PP0", 30},
                                   {"RAPL_Package0_DRAM", 5},
                                   {"RAPL_Package0_PKG", 40},
                                   {"RAPL_Package0_PP1", 2}},
                      .pads_names = pads_names};
    auto finding = emi::find_in({std::ref(meter)});
    meter.channels[2].joules += 12.5;
    EXPECT_THAT(joules_by_name(finding),
                ElementsAre(has_joules("core-0", 30), has_joules("dram-0", 5), has_joules("package-0", 52.5),
                            has_joules("uncore-0", 2)));
    EXPECT_THAT(counted(std::move(finding)), ElementsAre("dram-0", "package-0"));
  }
}

TEST(Emi, AmdsCoresRepeatedDiesAndDeadCountersAreLeftOut) {
  const auto finding = emi::find_in(
      {EnergyMeter{{{"RAPL_Package0_Core1_CORE", 7}}},
       EnergyMeter{{{"RAPL_Package0_PKG", 1000}, {"RAPL_Package0_Core0_CORE", 7}, {"RAPL_Package0_DRAM", 0}}},
       EnergyMeter{{{"RAPL_Package0_PKG", 1001}}}, EnergyMeter{{{"RAPL_Package1_PKG", 1000}}},
       EnergyMeter{{{"RAPL_Package2_PKG", 900}}}});
  EXPECT_THAT(joules_by_name(finding),
              ElementsAre(has_joules("package-0", 1000), has_joules("package-2", 900)));
}

TEST(Emi, MetersOfUnknownExtentAreListedButNeverCounted) {
  auto finding = emi::find_in({EnergyMeter{.channels = {{"CPU_CORES", 3}}, .version = 1},
                               EnergyMeter{{{"Apu Energy", 4}, {"RAPL_Package0_PKG", 5, 1}}}});
  EXPECT_THAT(joules_by_name(finding),
              ElementsAre(has_joules("emi-apu-energy", 4), has_joules("emi-cpu-cores", 3)));
  EXPECT_THAT(finding.reason, HasSubstr("package"));
  EXPECT_THAT(counted(std::move(finding)), IsEmpty());
}

TEST(Emi, AnAnswerCutAnywhereOrOfANewVersionIsRefused) {
  EnergyMeter meter{{{"RAPL_Package0_PKG", 40}, {"RAPL_Package0_DRAM", 5}}};
  for (meter.longest_answer = 0; meter.longest_answer < meter.metadata().size(); ++meter.longest_answer) {
    const auto finding = emi::find_in({meter});
    EXPECT_THAT(finding.sensors, IsEmpty());
    EXPECT_THAT(finding.reason, HasSubstr("cut short"));
  }
  const auto finding = emi::find_in({std::ref(meter)});
  EXPECT_EQ(joules_by_name(finding).size(), 2);
  meter.longest_answer = 16;
  EXPECT_THAT(joules_by_name(finding), IsEmpty());
  EXPECT_THAT(emi::find_in({EnergyMeter{.version = 3}}).reason, HasSubstr("version"));
}

TEST(Emi, ADeviceThatRefusesLeavesTheOthersAndAWarning) {
  const auto finding =
      emi::find_in({[](auto...) { return -EACCES; }, EnergyMeter{{{"RAPL_Package0_PKG", 40}}}});
  EXPECT_THAT(joules_by_name(finding), ElementsAre(has_joules("package-0", 40)));
  EXPECT_THAT(joules::domain::texts_of(finding.warnings), ElementsAre(HasSubstr("Permission denied")));
}

TEST(PowerGadget, GivesEachSocketsRegistersAndSurvivesAFailedSample) {
  const auto finding = joules::source::power_gadget::find_in(joules::os::DynamicLibrary({SIM_POWER_GADGET}));
  sleep_seconds(0.01);
  for (int reads = 0; reads < 3; ++reads) {
    const auto joules = joules_by_name(finding);
    const double seconds = joules.at("package-0") / 40;
    EXPECT_GE(seconds, 0.01);
    EXPECT_THAT(joules, ElementsAre(has_joules("core-0", 30 * seconds), has_joules("core-1", 15 * seconds),
                                    has_joules("dram-0", 4 * seconds), has_joules("dram-1", 2 * seconds),
                                    testing::Key("package-0"), has_joules("package-1", 20 * seconds)));
  }
  EXPECT_THAT(joules::source::power_gadget::find_in(joules::os::DynamicLibrary({"libm.so.6"})).reason,
              HasSubstr("lacks"));
}

}  // namespace
}  // namespace test
