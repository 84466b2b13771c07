#include <map>

#include "tool/workflow/reporting.hpp"

namespace test {
namespace {

using testing::ContainsRegex;

TEST_F(Report, ADifferenceMatchesByNameAndMarksNoise) {
  const Arguments pair = {planted("changed"), "--against", planted("plain")};
  const Json functions = json_of(pair)["functions"]["all"];
  EXPECT_EQ(functions.at(0)["name"].string(), "app::solve");
  EXPECT_NEAR(functions.at(0)["after_joules"].number(), 20, exactly);
  for (const auto& [name, verdict] : std::map<std::string, std::string>{
           {"app::solve", "less"}, {"std::read", "less"}, {"app::cache", "more"}, {"app::parse", "noise"}}) {
    EXPECT_EQ(functions.named(name)["verdict"].string(), verdict) << name;
  }
  EXPECT_THAT(report(pair + Arguments{"--top", "1", "--scope", "all"}).out,
              ContainsRegex("-20.00 J .* less +app::solve\n +15.00 J +13.20 J +-1.800 J +\\(3 more\\)"));
  EXPECT_THAT(report(pair).err, IsEmpty());
  EXPECT_THAT(exported(pair, "a.folded"),
              HasSubstr("main;app::cache 0 3000000\nmain;app::parse 10000000 10200000\n"));
  EXPECT_THAT(exported(pair, "a.svg"), HasSubstr("40000000 µJ before: less"));
  EXPECT_THAT(refusal(pair + Arguments{"-o", path("a.pb.gz")}), HasSubstr("cannot hold a difference"));
}

TEST_F(Report, CodeWithoutSymbolsMayMoveInARebuild) {
  EXPECT_EQ(exported({planted("stripped-1a0"), "--against", planted("stripped-2f0")}, "a.folded"),
            "main;[tool] 10000000 10000000\n");
}

TEST_F(Report, LambdasMayMoveAndTemplatesBeInlinedInARebuild) {
  EXPECT_EQ(exported({planted("inlined"), "--against", planted("outlined")}, "a.folded"),
            "main;app::work<long int>(long);main::{lambda}::operator()(long) const 10000000 10000000\n");
}

TEST_F(Report, UnlikeProfilesAreNotComparedSilently) {
  const std::string plain = planted("plain");
  EXPECT_THAT(report({planted("other-source"), "--against", plain}).err, HasSubstr("sources differ"));
  EXPECT_THAT(report({planted("baseline"), "--against", plain}).err, HasSubstr("baselines differ"));
  EXPECT_THAT(report({planted("time"), "--against", plain}).err, HasSubstr("attributions differ"));
}

TEST_F(Report, ProfilesThatBothKnowTheirWorkAreComparedPerUnit) {
  const Arguments same = {planted("plain"), "--against", path("plain")};
  EXPECT_NEAR(json_of({path("plain"), "--work", "11"})["program_joules_per_work"].number(), 5, exactly);
  const Arguments twice_the_work = same + Arguments{"--work", "20", "--against-work", "10"};
  const Json change = json_of(twice_the_work);
  const Json solve = change["functions"]["all"].named("app::solve");
  EXPECT_EQ(solve["verdict"].string(), "less");
  EXPECT_NEAR(solve["before_joules"].number(), 40, 1e-5);
  EXPECT_NEAR(solve["before_joules_per_work"].number(), 4, 1e-5);
  EXPECT_NEAR(solve["after_joules_per_work"].number(), 2, 1e-5);
  EXPECT_THAT(report(twice_the_work).out,
              ContainsRegex("per unit of work\n +before +5.500 J.*-50.0 %: less"));
  EXPECT_EQ(json_of(same + Arguments{"--work", "20"})["verdict"].string(), "noise");
  EXPECT_THAT(report(same + Arguments{"--work", "20"}).err, HasSubstr("--against-work"));
}

TEST_F(Report, ADifferenceSaysWhichKernelChanged) {
  const Arguments both = {planted("gpu-200"), "--against", planted("gpu-300")};
  const Json kernels = json_of(both)["gpu_kernels"];
  EXPECT_EQ(kernels.named("<gemm>")["verdict"].string(), "less");
  EXPECT_EQ(kernels.named("sum")["verdict"].string(), "noise");
  EXPECT_THAT(report(both).out, HasSubstr("by kernel: 375.0 J before, 275.0 J after: less"));
  EXPECT_THAT(exported(both, "change.folded"), HasSubstr("<gemm> 300000000 200000000\n"));
  EXPECT_THAT(report({planted("plain"), "--against", planted("gpu-300")}).err,
              HasSubstr("only one profile has GPU kernels"));
}

TEST_F(Report, AChangeThroughASharedHelperIsRankedUnderItsCaller) {
  const std::string before = planted("helper");
  const Arguments hungrier = {planted("helper-hungrier"), "--against", before};
  const Json totals = json_of(hungrier)["totals"]["app"];
  EXPECT_EQ(totals.at(0)["name"].string(), "app::solve");
  EXPECT_NEAR(totals.at(0)["before_joules"].number(), 27, 1e-5);
  EXPECT_NEAR(totals.at(0)["after_joules"].number(), 36, 1e-5);
  EXPECT_NEAR(totals.at(0)["after_cpu_seconds"].number(), 0.6, 1e-5);
  EXPECT_EQ(totals.named("app::parse")["verdict"].string(), "noise");
  EXPECT_THAT(report(hungrier).out, ContainsRegex("\\+9.000 J +draws more +app::solve\n"));
  EXPECT_THAT(report({planted("helper-longer"), "--against", before}).out,
              ContainsRegex("\\+40.50 J +ran longer +app::solve\n"));
}

TEST_F(Report, UnequalWorkIsWarnedOfButOneSlowerFunctionIsNot) {
  const std::string before = planted("helper");
  const auto codes = [&](const std::string& scene, const Arguments& flags = {}) {
    return json_of(Arguments{planted(scene), "--against", before} + flags)["warning_codes"].strings();
  };
  EXPECT_THAT(codes("helper-twice"), Contains("unequal_work"));
  EXPECT_THAT(codes("helper-twice", {"--work", "5", "--against-work", "5"}), Not(Contains("unequal_work")));
  EXPECT_THAT(codes("helper-longer"), Not(Contains("unequal_work")));
}

TEST_F(Report, AFasterHelperIsNotTakenForLessWork) {
  EXPECT_THAT(report({planted("dot-0.2"), "--against", planted("dot-0.4")}).err,
              Not(HasSubstr("unequal work")));
}

// The program's share of the busy machine is 52 J ± 44 J.
TEST_F(Report, AChangeWithinTheProgramsOwnMarginIsNoiseInEveryView) {
  const Arguments pair = {planted("changed"), "--against", planted("crashed")};
  const Json change = json_of(pair);
  EXPECT_EQ(change["verdict"].string(), "noise");
  EXPECT_EQ(change["totals"]["all"].named("main")["verdict"].string(), "noise");
  EXPECT_THAT(exported(pair, "a.svg"), ContainsRegex("<title>main [^<]*: noise"));
}

}  // namespace
}  // namespace test
