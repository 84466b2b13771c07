// A JIT of planted powers, with each way of naming its code.
#include <unistd.h>

#include "tool/languages/fixture.hpp"

namespace test {
namespace {

class Generating : public InLanguage {
 protected:
  void SetUp() override {
#if !defined(__x86_64__)
    GTEST_SKIP() << "sim-jit writes code for x86-64";
#endif
    InLanguage::SetUp();
  }

  Json play(const Arguments& before, const std::string& way, int phases) {
    Json result = profile(before + Arguments{program("sim-jit"), way, std::to_string(phases)});
    leftovers();
    return result;
  }

  // The machine itself draws 5 W.
  static void expect_planted_powers(const Json& result) {
    for (const auto& [name, watts] : Rows{{"frugal loop", 15}, {"hungry loop", 45}}) {
      const Json row = result["functions"]["app"].named(name);
      EXPECT_NEAR(row["watts"].number(), watts, 0.08 * watts) << name;
    }
    expect_complete_stacks(result);
  }
};
class GeneratingOnce : public Generating {};
INSTANTIATE_TEST_SUITE_P(By, Generating, testing::Values("perf", "signal"),
                         [](const auto& entry) { return entry.param; });
INSTANTIATE_TEST_SUITE_P(By, GeneratingOnce, testing::Values("perf"),
                         [](const auto& entry) { return entry.param; });

TEST_P(Generating, AJitdumpTellsWhichCodeHadAnAddressAtTheTime) {
  expect_planted_powers(play({}, "reused-jitdump", 6));
}

TEST_P(GeneratingOnce, SoDoesAMapThatGrows) { expect_planted_powers(play({}, "reused-map", 6)); }

TEST_P(GeneratingOnce, NamesThatComeAtTheEndStillHavePowersOfTheirOwn) {
  expect_planted_powers(play({"--jit"}, "map-at-exit", 8));
  EXPECT_THAT(to_remove, testing::SizeIs(1)) << "the map is the program's own, so --jit leaves it";
}

TEST_P(GeneratingOnce, CodeWithoutAMapIsOneRowWithAdvice) {
  const Json result = play({}, "none", 2);
  EXPECT_GT(share_of("[unknown]", "all"), 0.9);
  EXPECT_THAT(outcome.err, testing::ContainsRegex("generated code without a name[^\n]*--jit"));
  const Json again = Json::parse(run_joules({"report", folder(), "--export-json", "-"}).out);
  EXPECT_THAT(result["functions"].lost_in(again["functions"]), IsEmpty());
}

TEST_P(GeneratingOnce, AMapOfAnEarlierProcessIsNotBelieved) {
  play({}, "stale", 1);
  EXPECT_EQ(sum(methods(), " loop"), 0);
  EXPECT_THAT(outcome.err, HasSubstr("is left over from an earlier process"));
}

TEST_P(GeneratingOnce, NorIsOneOfAnotherUserOrALink) {
  const std::string plant = R"(echo '0 7fffffffffff planted' >planted.map; )";
  play({"sh", "-c", plant + R"(ln -s "$PWD/planted.map" /tmp/perf-$$.map; exec "$0" "$@")"}, "none", 1);
  EXPECT_THAT(outcome.err, HasSubstr("is no ordinary file"));
  EXPECT_EQ(share_of("planted"), 0);
  if (::geteuid() != 0) GTEST_SKIP() << "only root can make a file of another user";
  play({"sh", "-c",
        plant + R"(cp planted.map /tmp/perf-$$.map; chown 12345 /tmp/perf-$$.map; exec "$0" "$@")"},
       "none", 1);
  EXPECT_THAT(outcome.err, HasSubstr("belongs to another user"));
  EXPECT_EQ(share_of("planted"), 0);
}

TEST_P(GeneratingOnce, AContainersMapIsFoundAfterTheContainerHasEnded) {
  const Arguments container = {"unshare", "--map-root-user",
                               "--pid",   "--fork",
                               "--mount", "sh",
                               "-ec",     R"(exec 3<"$0"; mount -t tmpfs none /tmp; exec /dev/fd/3 "$@")"};
  if (!works(container + Arguments{"/bin/true"})) GTEST_SKIP() << "this user may not make namespaces";
  play(container, "map-at-exit", 2);
  EXPECT_EQ(outcome.out, "1\n");
  EXPECT_GT(share_of("frugal loop") + share_of("hungry loop"), 0.8);
}

}  // namespace
}  // namespace test
