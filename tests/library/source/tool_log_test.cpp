#include "source/external/tool_log.hpp"

#include <rapidcheck.h>

#include "support/support.hpp"

namespace test {
namespace {

using joules::source::ToolLog;

// PCM starts a row with the line end, and repeats each socket's energy under a group of that name.
const std::string pcm_server =
    "System,System,System,System,System,System,System,Proc Energy (Joules),Proc Energy (Joules),"
    "DRAM Energy (Joules),DRAM Energy (Joules),\n"
    "Date,Time,IPC,Proc Energy (Joules),Power Plane 0 Energy (Joules),DRAM Energy (Joules),SYSTEM Energy "
    "(Joules),"
    "SKT0,SKT1,SKT0,SKT1,"
    "\n2025-03-01,23:59:59.750,1.2,100.25,80.00,10.50,300.00,60.25,40.00,6.00 ,4.50 ,"
    "\n2025-03-02,00:00:00.250,1.2,50.00,40.00,4.25,200.00,30.00,20.00,2.25 ,2.00 ,";

const std::string powermetrics_apple =
    "Machine model: Mac15,6\nOS version: 23E224\n\n"
    "*** Sampled system activity (Sat Mar  1 10:00:00 2025 +0100) (500.00ms elapsed) ***\n\n"
    "CPU Power: 3000 mW\nGPU Power: 900 mW\nANE Power: 100 mW\nCombined Power (CPU + GPU + ANE): 4000 mW\n"
    "\n**** GPU usage ****\n\nGPU Power: 900 mW\n\n"
    "*** Sampled system activity (Sat Mar  1 10:00:01 2025 +0100) (750.00ms elapsed) ***\n\n"
    "CPU Power: 1900 mW\nGPU Power: 100 mW\nANE Power: 0 mW\nCombined Power (CPU + GPU + ANE): 2000 mW";

const std::string half_second_sample = "*** Sampled system activity (Sat) (500.00ms elapsed) ***\n";

ToolLog log_of(const std::string& text) {
  ToolLog log;
  log.append(text);
  return log;
}

TEST(ToolLog, PcmGivesPackagesAndDramOnce) {
  const ToolLog log = log_of(pcm_server);
  EXPECT_DOUBLE_EQ(log.joules(), 100.25 + 10.5 + 50 + 4.25);
  EXPECT_EQ(log.step_seconds(), 0.5);
  EXPECT_EQ(log.losses(), 0);
  EXPECT_TRUE(log.format()->traits().covers_dram);
}

TEST(ToolLog, PcmWithoutSystemColumnsAndWithOldGroupsAddsTheSockets) {
  const ToolLog log = log_of(
      "System;;Socket0;;Proc Energy (Joules);;Core0 (Socket 0);\r\nDate;Time;EXEC;TEMP;SKT0;SKT1;EXEC;\r\n"
      "2017-04-14;13:52:31.359;0.1;69;2.5;1e+01;0.1;\r\n2017-04-14;13:52:32,359;0,1;69;2,5;5;0,1;\r\n");
  EXPECT_DOUBLE_EQ(log.joules(), 20);
  EXPECT_FALSE(log.format()->traits().covers_dram);
}

TEST(ToolLog, PowermetricsGivesItsTotalTimesTheElapsedTime) {
  EXPECT_DOUBLE_EQ(log_of(powermetrics_apple).joules(), 4 * 0.5 + 2 * 0.75);
  EXPECT_DOUBLE_EQ(
      log_of(half_second_sample + "E-Cluster Power: 100 mW\nDRAM Power: 200 mW\nCPU Power: 900 mW\n"
                                  "Package Power: 1500 mW\n")
          .joules(),
      0.75);
  EXPECT_DOUBLE_EQ(
      log_of(half_second_sample + "Intel energy model derived package power (CPUs+GT+SA): 4.50W\n").joules(),
      2.25);
}

TEST(ToolLog, TimeWithoutAValueIsALoss) {
  for (const std::string& rest :
       {std::string("\n2025-03-02,00:00:00.750,1.2,-nan,0,1,0,"),
        std::string("\n2025-03-02,00:00:00.750,1.2\n"),
        std::string("\n2025-03-02,00:00:00.750,1.2,1e300,0,1,0,"),
        std::string("\n2025-03-02,00:01:00.750,1.2,6000,0,1,0,"),
        std::string("\n2025-03-02,noon,1.2,7,0,1,0,"), std::string("\nSystem,System\n")}) {
    const ToolLog log = log_of(pcm_server + rest);
    EXPECT_EQ(log.losses(), 1) << rest;
    EXPECT_DOUBLE_EQ(log.joules(), 165) << rest;
  }
  EXPECT_EQ(log_of(powermetrics_apple + "\n" + half_second_sample).losses(), 0);
  EXPECT_EQ(log_of(powermetrics_apple + "\n" + half_second_sample + half_second_sample).losses(), 1);
  EXPECT_EQ(log_of(powermetrics_apple + "\n" + powermetrics_apple).losses(), 1);
}

TEST(ToolLog, PowerJoularAndPlainWattsAreNoLogs) {
  EXPECT_EQ(log_of("Date,CPU Utilization,CPU Power\n2025-01-02 18:49:46,0.1,90\n12.5\n").format(), nullptr);
}

TEST(ToolLog, WhereTheWritesAreCutChangesNothing) {
  EXPECT_TRUE(rc::check([] {
    const std::string text = *rc::gen::element(pcm_server, powermetrics_apple);
    ToolLog log;
    for (std::size_t at = 0, size = 0; at < text.size(); at += size) {
      size = *rc::gen::inRange<std::size_t>(1, 30);
      log.append(std::string_view(text).substr(at, size));
    }
    RC_ASSERT(log.joules() == log_of(text).joules());
    RC_ASSERT(log.samples() == 2U);
    RC_ASSERT(log.losses() == 0U);
  }));
}

TEST(ToolLog, DamagedTextGivesAFiniteEnergy) {
  EXPECT_TRUE(rc::check([](const std::string& noise) {
    std::string text = *rc::gen::element(pcm_server, powermetrics_apple);
    text.replace(*rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, text.size())), noise.size() % 7,
                 noise);
    const double joules = log_of(text).joules();
    RC_ASSERT(joules >= 0 && joules < 1e10);
  }));
}

TEST(ToolLog, ABannerChangesNothing) {
  EXPECT_DOUBLE_EQ(log_of(" Intel(r) Performance Counter Monitor\r\n\r\n" + pcm_server).joules(), 165);
}

}  // namespace
}  // namespace test
