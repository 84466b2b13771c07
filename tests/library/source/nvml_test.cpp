#include <cmath>

#include "support/driven_time.hpp"
#include "support/json.hpp"

namespace test {
namespace {

constexpr int not_supported = 3;
constexpr int no_permission = 4;
constexpr double millijoule = 1.1e-3;

std::vector<int> all_errors() {
  std::vector<int> errors = {999};
  for (int error = 1; error <= 30; ++error) errors.push_back(error);
  return errors;
}

class Nvml : public InDrivenTime {
 protected:
  std::vector<std::string> gpus_in_total(const std::string& visible_devices) {
    machine.set_variable("CUDA_VISIBLE_DEVICES", visible_devices);
    auto names = names_in_total(joules::measure([] {}));
    std::erase(names, "package-0");
    return names;
  }

  sim::Counter& package = machine.add_package(0, {.watts = 20});
};

TEST_F(Nvml, TheEnergyCounterAddsToTheTotal) {
  const auto gpu = machine.add_gpu(250);
  const auto m = measure_for(machine, 0.25);
  EXPECT_NEAR(m.joules(), package.true_joules() + gpu.counter.true_joules(), millijoule);
  EXPECT_EQ(m.quality(), Quality::measured);
  const Json json = Json::parse(m.to_json())["domains"].named("nvidia_gpu_0");
  EXPECT_EQ(json["uuid"].string(), gpu.nvml.uuid.data());
  EXPECT_EQ(json["method"].string(), "counter");
}

TEST_F(Nvml, PowerIsIntegratedWhereThereIsNoCounter) {
  machine.add_gpu(100).nvml.energy_status = not_supported;
  const auto old_gpu = machine.add_gpu(60);
  old_gpu.nvml.energy_status = old_gpu.nvml.field_status = not_supported;
  const auto m = measure_for(machine, 0.5);
  EXPECT_NEAR(domain(m, "nvidia_gpu_0").joules() / m.seconds(), 100, 5);
  EXPECT_NEAR(domain(m, "nvidia_gpu_1").joules() / m.seconds(), 60, 3);
  EXPECT_EQ(Json::parse(m.to_json())["domains"].named("nvidia_gpu_1")["method"].string(), "integrated power");
}

TEST_F(Nvml, ACounterThatIsFarFromItsPowerReadingIsNotTrusted) {
  machine.add_gpu(100).counter.miscount(1e-3);
  machine.add_gpu(100).counter.miscount(20);
  machine.add_gpu(100);
  machine.start();
  const auto m = joules::measure([] { sleep_seconds(0.25); });
  EXPECT_NEAR(domain(m, "nvidia_gpu_0").joules() / m.seconds(), 100, 5);
  EXPECT_NEAR(domain(m, "nvidia_gpu_1").joules() / m.seconds(), 100, 5);
  EXPECT_THAT(m.warnings(), ElementsAre(HasSubstr("nvidia_gpu_0's energy counter is not trusted"),
                                        HasSubstr("nvidia_gpu_1's energy counter is not trusted")));
}

TEST_F(Nvml, AShortIntervalIsUnresolvedOnlyOnTheGpu) {
  machine.add_gpu(250);
  const auto m = measure_for(machine, 0.005);
  EXPECT_EQ(domain(m, "package-0").quality(), Quality::measured);
  EXPECT_EQ(m.quality(), m.seconds() < 0.2 ? Quality::unresolved : Quality::measured);
}

TEST_F(Nvml, AnIdleGpuBesideAShortRunSaysHowLittleItCanMatter) {
  package.set_watts(100);
  machine.add_gpu(8);
  machine.start();
  const auto m = joules::measure([] { sleep_seconds(0.1); });
  EXPECT_THAT(m.warnings(),
              ElementsAre(testing::AllOf(
                  HasSubstr("nvidia_gpu_0 unresolved"), HasSubstr("does not affect package-0"),
                  HasSubstr("8.0 W, one update more or less is 800 mJ beside a total of 11 J"))));
  EXPECT_THAT(testing::PrintToString(m), HasSubstr("too short only for nvidia_gpu_0"));
}

TEST_F(Nvml, OnlyTheJobsGpusAreAskedAndOnlyOnceASecond) {
  const auto others = machine.add_gpu(100);
  const auto own = machine.add_gpu(100);
  machine.set_variable("CUDA_VISIBLE_DEVICES", "1");
  // This gauge has to be read ten times a second, and the GPUs need not follow it.
  machine.set_variable("JOULES_POWER_FILE", machine.write("watts", "300\n"));
  machine.start();
  joules::Meter meter;
  meter.start();
  const unsigned before = own.nvml.queries;
  sleep_seconds(4);
  EXPECT_THAT(own.nvml.queries - before, testing::AllOf(testing::Ge(6), testing::Le(8)));
  const auto m = meter.result();
  EXPECT_EQ(others.nvml.queries, 0);
  EXPECT_EQ(m.quality(), Quality::measured);
  EXPECT_THAT(m.warnings(), IsEmpty());
}

TEST_F(Nvml, AMeasurementThatIsRequiredIsRefusedIfTheJobsGpusAreLeftOut) {
  machine.add_gpu(100);
  machine.shared().nvml_init_status = 18;
  const auto require = [] { joules::Meter({.require_measured = true}); };
  EXPECT_THAT(error_of(require), HasSubstr("NVML error 18"));
  machine.set_variable("CUDA_VISIBLE_DEVICES", "");
  EXPECT_NO_THROW(require());
  machine.shared().nvml_init_status = no_permission;
  machine.set_variable("CUDA_VISIBLE_DEVICES", std::nullopt);
  EXPECT_NO_THROW(require());
}

class SleepingNvidiaCard : public Nvml {
 protected:
  SleepingNvidiaCard() {
    for (const auto& [function, pci_class] : {std::pair("0", "0x030200"), std::pair("1", "0x040300")}) {
      machine.write(std::string(card) + function + "/vendor", "0x10de\n");
      machine.write(std::string(card) + function + "/class", pci_class + std::string("\n"));
    }
    set_state("suspended");
    machine.start();
  }
  void set_state(const std::string& state) const {
    machine.write(std::string(card) + "0/power/runtime_status", state + "\n");
  }

  static constexpr const char* card = "sys/bus/pci/devices/0000:01:00.";
  sim::SimulatedGpu gpu = machine.add_gpu(0);
};

TEST_F(SleepingNvidiaCard, IsLeftAsleepAndLeavesEvenAShortRunMeasured) {
  for (const double seconds : {0.01, 3.0}) {
    const auto m = joules::measure([&] { sleep_seconds(seconds); });
    EXPECT_EQ(domain(m, "nvidia_gpu_0").joules(), 0);
    EXPECT_EQ(m.quality(), Quality::measured) << m;
  }
  EXPECT_EQ(machine.shared().nvml_starts, 0);
}

TEST_F(SleepingNvidiaCard, IsOpenedWhenTheProgramWakesIt) {
  const auto m = joules::measure([&] {
    sleep_seconds(2.03);
    set_state("active");
    gpu.counter.set_watts(80);
    sleep_seconds(3);
  });
  EXPECT_NEAR(domain(m, "nvidia_gpu_0").joules(), 240, 16.1);
  EXPECT_EQ(m.quality(), Quality::measured) << m;
  EXPECT_EQ(machine.shared().nvml_starts, 1);
}

TEST_F(SleepingNvidiaCard, WhoseCounterTurnsOutBadHasItsPowerIntegrated) {
  gpu.counter.miscount(1e-3);
  const auto m = joules::measure([&] {
    set_state("active");
    gpu.counter.set_watts(80);
    sleep_seconds(5);
  });
  EXPECT_NEAR(domain(m, "nvidia_gpu_0").joules(), 400, 8.1);
  EXPECT_EQ(m.quality(), Quality::measured) << m;
}

TEST_F(SleepingNvidiaCard, ThatIsFoundAwakeTooLateGivesALowerBound) {
  const auto m = joules::measure([&] {
    set_state("active");
    gpu.counter.set_watts(80);
    suspend_for(2);
    sleep_seconds(1);
  });
  EXPECT_EQ(m.quality(), Quality::incomplete);
  EXPECT_THAT(m.warnings(), Contains(HasSubstr("opened too late")));
}

TEST_F(Nvml, ItsLatencyStaysOutsideTheInterval) {
  machine.add_gpu(250).nvml.latency_us = 300'000;
  EXPECT_LT(joules::measure([] {}).seconds(), 0.3);
}

TEST_F(Nvml, OnlyTheJobsGpusCount) {
  for (int gpu = 0; gpu < 8; ++gpu) machine.add_gpu(100);
  EXPECT_EQ(names_in_total(joules::measure([] {})).size(), 9);
  EXPECT_THAT(gpus_in_total("3"), ElementsAre("nvidia_gpu_3"));
  EXPECT_THAT(gpus_in_total("3,1"), ElementsAre("nvidia_gpu_1", "nvidia_gpu_3"));
  EXPECT_THAT(gpus_in_total(""), IsEmpty());
  EXPECT_THAT(gpus_in_total("0,-1,2"), ElementsAre("nvidia_gpu_0"));
  EXPECT_THAT(gpus_in_total("GPU-5a1b"), ElementsAre("nvidia_gpu_5"));
  EXPECT_THAT(gpus_in_total("GPU-"), IsEmpty());
  EXPECT_THAT(gpus_in_total(machine.shared().gpus[6].mig_uuid.data()), ElementsAre("nvidia_gpu_6"));
  EXPECT_THAT(gpus_in_total("MIG-" + std::string(machine.shared().gpus[2].uuid.data()) + "/1/0"),
              ElementsAre("nvidia_gpu_2"));
  EXPECT_EQ(joules::measure([] {}).domains().size(), 9);
}

TEST_F(Nvml, CudaDoesNotNumberAGpuThatTheJobCannotOpen) {
  machine.add_gpu(100).nvml.handle_status = no_permission;
  machine.add_gpu(100);
  EXPECT_THAT(gpus_in_total("0"), ElementsAre("nvidia_gpu_1"));
}

TEST_F(Nvml, NumbersOfUnlikeGpusAreCalledInDoubt) {
  machine.add_gpu(100, "Small");
  machine.add_gpu(300, "Large");
  machine.set_variable("CUDA_VISIBLE_DEVICES", "0");
  EXPECT_THAT(joules::measure([] {}).warnings(), Contains(HasSubstr("PCI_BUS_ID")));
  machine.set_variable("CUDA_DEVICE_ORDER", "PCI_BUS_ID");
  EXPECT_THAT(joules::measure([] {}).warnings(), Not(Contains(HasSubstr("PCI_BUS_ID"))));
}

TEST_F(Nvml, EveryErrorAtStartUpLeavesTheCpu) {
  for (const int error : all_errors()) {
    for (const auto status : {&sim::Shared::nvml_init_status, &sim::Shared::nvml_count_status}) {
      sim::Machine own;
      auto& cpu = own.add_package(0, {.watts = 20});
      own.add_gpu(100);
      own.shared().*status = error;
      const auto m = measure_for(own, 0.003);
      EXPECT_NEAR(m.joules(), cpu.true_joules(), exactly);
      const bool means_no_gpu = error == 9 || error == 12 || error == 28;
      EXPECT_EQ(testing::Value(m.warnings(), Contains(HasSubstr("NVML error " + std::to_string(error)))),
                !means_no_gpu)
          << error;
    }
  }
}

TEST_F(Nvml, EveryErrorOfOneGpuLeavesTheOthers) {
  for (const int error : all_errors()) {
    sim::Machine own;
    own.add_package(0, {.watts = 20});
    const auto broken = own.add_gpu(100);
    broken.nvml.energy_status = broken.nvml.field_status = broken.nvml.power_status = error;
    own.add_gpu(100).nvml.handle_status = error;
    const auto sound = own.add_gpu(100);
    const auto m = measure_for(own, 0.003);
    EXPECT_THAT(domain(m, "nvidia_gpu_0").reason(), HasSubstr("NVML error " + std::to_string(error)));
    EXPECT_TRUE(std::isnan(domain(m, "nvidia_gpu_0").joules()));
    EXPECT_EQ(m.domains().size(), error == no_permission ? 3 : 4);
    EXPECT_NEAR(domain(m, "nvidia_gpu_2").joules(), sound.counter.true_joules(), millijoule);
  }
}

TEST_F(Nvml, EveryErrorAtAnEdgeIsReportedAndNeverTheLifetimeCount) {
  const auto gpu = machine.add_gpu(100);
  for (const int error : all_errors()) {
    for (const bool at_start : {true, false}) {
      gpu.nvml.energy_status = 0;
      joules::Meter meter;
      const double before_joules = gpu.counter.true_joules();
      gpu.nvml.energy_status = at_start ? error : 0;
      meter.start();
      machine.run_for(0.003);
      gpu.nvml.energy_status = at_start ? 0 : error;
      meter.stop();
      const joules::Domain result = domain(meter.result(), "nvidia_gpu_0");
      EXPECT_FALSE(result.joules() > gpu.counter.true_joules() - before_joules + millijoule);
      EXPECT_THAT(result.reason(), HasSubstr("NVML error " + std::to_string(error)));
      EXPECT_EQ(meter.result().quality(), Quality::incomplete);
    }
  }
}

TEST_F(Nvml, ADriverReloadIsAGap) {
  const auto gpu = machine.add_gpu(100);
  const auto m = joules::measure([&] {
    gpu.counter.reset_to_zero();
    machine.run_for(0.25);
  });
  EXPECT_EQ(m.quality(), Quality::incomplete);
  EXPECT_THAT(domain(m, "nvidia_gpu_0").reason(), HasSubstr("reset"));
}

}  // namespace
}  // namespace test
