#include <thread>

#include "cppJoules.h"
#include "joules/bench.hpp"
#include "joules/region.hpp"
#include "os/machine.hpp"
#include "os/output.hpp"
#include "os/system.hpp"
#include "os/thread.hpp"
#include "source/cpu/cpu_time.hpp"
#include "support/json.hpp"
#include "support/process.hpp"
#include "support/sandbox.hpp"
#include "text/command_line.hpp"
#include "text/number.hpp"

namespace test {
namespace {

namespace os = joules::os;
using Portable = InSandbox;

void spin_cpu_seconds(double seconds) {
  const os::ThreadProbe self;
  const std::int64_t end_ns = self.cpu_ns().value() + os::to_ns(seconds);
  while (self.cpu_ns().value() < end_ns) continue;
}

TEST_F(Portable, AMeterGivesPowerTimesTime) {
  feed_watts(20);
  joules::Meter meter;
  const std::int64_t before_ns = os::monotonic_ns();
  meter.start();
  sleep_seconds(0.1);
  meter.stop();
  const double outer_seconds = os::to_seconds(os::monotonic_ns() - before_ns);
  const joules::Measurement m = meter.result();
  EXPECT_GE(m.seconds(), 0.09);
  // A slow source is read just outside the interval.
  EXPECT_GE(m.joules(), 20 * m.seconds() - exactly);
  EXPECT_LE(m.joules(), 20 * outer_seconds + exactly);
}

TEST_F(Portable, TheEstimateLiesOnItsCurveAndKnowsTheCpu) {
  set_variable("JOULES_SOURCES", "estimate");
  set_variable("JOULES_TDP", "100");
  const joules::Measurement m = joules::measure([] { spin_cpu_seconds(0.25); });
  const Json context = Json::parse(m.to_json())["context"];
  const Json curve = context["estimate"]["curve"];
  EXPECT_EQ(m.quality(), Quality::estimated);
  EXPECT_THAT(m.warnings(), Not(Contains(HasSubstr("cannot be read"))));
  EXPECT_GT(m.watts(), 1.01 * curve.at(0).at(1).number());
  EXPECT_LT(m.watts(), 1.001 * curve.at(curve.size() - 1).at(1).number());
  EXPECT_GE(context["threads"].number(), std::thread::hardware_concurrency());
  EXPECT_NE(context["host"].string(), "");
  if (os::query_cpu_info()) {
    EXPECT_NE(context["cpu"].string(), "");
  }
}

TEST_F(Portable, TheMachinesCpuTimeHoldsOurs) {
  const joules::source::CpuTimeReader reader({});
  const os::CpuTime before = reader.read().value();
  const std::int64_t own_before_ns = os::process_cpu_ns();
  const std::int64_t start_ns = os::monotonic_ns();
  spin_cpu_seconds(0.3);
  const os::CpuTime after = reader.read().value();
  const double all_seconds = os::online_cpu_count() * os::to_seconds(os::monotonic_ns() - start_ns);
  EXPECT_NEAR(os::to_seconds(os::process_cpu_ns() - own_before_ns), 0.3, 0.1);
  EXPECT_GT(after.busy_seconds - before.busy_seconds, 0.15);
  EXPECT_NEAR(after.busy_seconds + after.idle_seconds - before.busy_seconds - before.idle_seconds,
              all_seconds, 0.4 * all_seconds);
}

TEST_F(Portable, AnErrorCrossesTheLibrarysEdge) {
  set_variable("JOULES_TDP", "viel Wärme");
  EXPECT_THAT(error_of([] { joules::Meter(); }), HasSubstr("JOULES_TDP is 'viel Wärme'"));
  joules_meter* meter = nullptr;
  EXPECT_NE(joules_meter_create(&meter), JOULES_OK);
  EXPECT_THAT(joules_last_error(), HasSubstr("JOULES_TDP"));
}

TEST_F(Portable, ResultsAreSavedUnderAnyName) {
  feed_watts(20);
  const joules::Measurement m = joules::measure([] {});
  m.save(write("ergebnis-測.json", "old"));
  EXPECT_EQ(read_text(path("ergebnis-測.json")), m.to_json());
  EXPECT_THAT(os::list_directory(path("")), ElementsAre("ergebnis-測.json", "watts"));
  EXPECT_THAT(error_of([&] { m.save(path("absent/a.json")); }), HasSubstr("create its folder first"));
  write("folder.json/file", "");
  EXPECT_THAT(error_of([&] { m.save(path("folder.json")); }), HasSubstr("name a file, not a folder"));

  EnergyTracker tracker;
  tracker.start();
  tracker.stop();
  tracker.calculate_energy();
  tracker.save_csv(path("測.csv"));
  EXPECT_THAT(read_text(path("測.csv")), testing::StartsWith("Time,external,"));
}

TEST_F(Portable, FilesHaveLongPathsAndPatterns) {
  const std::string deep =
      path(std::string(120, 'a') + "/" + std::string(120, 'b') + "/" + std::string(50, 'c'));
  os::make_directories(deep);
  os::OutputFile(deep + "/log").write("one\n");
  os::OutputFile(deep + "/log", os::OutputFile::Existing::append).write("two\r\n\x1a.");
  EXPECT_EQ(os::read_file(deep + "/log"), "one\ntwo\r\n\x1a.");
  EXPECT_NEAR(os::to_seconds(os::unix_ns() - os::status(deep + "/log").value().modified_unix_ns), 0, 60);
  int error = 0;
  EXPECT_FALSE(os::read_file(deep, &error));
  EXPECT_EQ(error, EISDIR);
  EXPECT_THAT(error_of([&] { os::make_directories(deep + "/log/below"); }), HasSubstr("Not a directory"));

  for (const char* name : {"r2/a.csv", "r1/a.csv", "r1/a.txt", "s1/a.csv"}) write(name, "");
  EXPECT_THAT(os::match_paths(path("r?/*.csv")), ElementsAre(path("r1/a.csv"), path("r2/a.csv")));
}

TEST_F(Portable, BenchFindsTheEnergyOfACall) {
  set_variable("JOULES_SOURCES", "estimate");
  double x = 1;
  const auto b = joules::bench([&] { return x = x * 0.5 + 1; }, {.budget_seconds = 0.2});
  EXPECT_EQ(b.measurement().quality(), Quality::estimated);
  EXPECT_LT(b.seconds_per_call(), 1e-5);
  EXPECT_GT(b.joules_per_call(), 0);
}

TEST_F(Portable, RegionsOfAnEndedThreadAreWrittenAtExit) {
  set_variable("JOULES_SOURCES", "estimate");
  set_variable("JOULES_REGIONS", path("regions.json"));
  const Outcome outcome = run({program("sim-actor"), "regions", "0.4"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const Json rows = Json::load(path("regions.json"))["regions"];
  EXPECT_GT(rows.named("wörk")["joules"].number(), 5 * rows.named("rest")["joules"].number());
  EXPECT_GE(rows.named("rest")["seconds"].number(), 0.39);
}

TEST_F(Portable, AThreadsEndIsSeen) {
  int ends = 0;
  const os::ThreadExitHook hook([](void* count) { ++*static_cast<int*>(count); });
  std::thread([&] { hook.arm(&ends); }).join();
  EXPECT_EQ(ends, 1);
  EXPECT_FALSE(os::main_thread_has_ended());
  EXPECT_FALSE(os::is_last_thread());
}

TEST_F(Portable, NumbersAndDatesAreTheSameEverywhere) {
  EXPECT_EQ(joules::text::parse_double(" +1.5e3 "), 1500);
  for (const char* bad : {"", "+", "++1", "0x10", "1e999", "1e-999", "nan", "1.5 W", "1,5"})
    EXPECT_EQ(joules::text::parse_double(bad), std::nullopt) << bad;
  EXPECT_EQ(joules::text::exact(0.1), "0.1");
  EXPECT_EQ(os::format_utc(1'709'251'199'999'999'999), "2024-02-29T23:59:59Z");
}

TEST_F(Portable, WindowsCommandLinesFollowMicrosoftsTable) {
  using joules::text::split_windows_words;
  EXPECT_THAT(split_windows_words(R"("a b c" d e)").words, ElementsAre("a b c", "d", "e"));
  const std::string escaped_quote = R"("ab\"c" "\\" d)";
  EXPECT_THAT(split_windows_words(escaped_quote).words, ElementsAre("ab\"c", "\\", "d"));
  const std::string odd_and_even = R"(a\\\b d"e f"g a\\\"b a\\\\"b c")";
  EXPECT_THAT(split_windows_words(odd_and_even).words,
              ElementsAre("a\\\\\\b", "de fg", "a\\\"b", "a\\\\b c"));
  EXPECT_THAT(split_windows_words("a\"b\"\" c d").words, ElementsAre("ab\" c d"));
}

TEST_F(Portable, EveryShortWordSurvivesACommandLine) {
  std::vector<std::string> words = {""};
  for (std::size_t stem = 0; words[stem].size() < 4; ++stem) {
    for (const char c : std::string_view("a \\\"'&")) words.push_back(words[stem] + c);
  }
  namespace text = joules::text;
  EXPECT_EQ(text::split_windows_words(text::join_windows_words(words)).words, words);
  EXPECT_EQ(text::split_posix_words(text::join_posix_words(words)).words, words);
}

}  // namespace
}  // namespace test
