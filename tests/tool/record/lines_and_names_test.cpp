// Where in the code the energy went: lines, the kernel's functions, and code that was stripped or folded.
#include <dlfcn.h>

#include <fstream>

#include "store/profile_log.hpp"
#include "symbols/kernel_symbols.hpp"
#include "tool/record/fixture.hpp"

namespace test {
namespace {

using testing::ContainsRegex;

// The percentage on the first line of a table that holds the text.
double share_beside(const std::string& table, const std::string& text) {
  const std::size_t at = table.find(text);
  const std::size_t sign = table.rfind(" % ", at);
  if (at == std::string::npos || sign == std::string::npos || sign < table.rfind('\n', at)) return NAN;
  return std::stod(table.substr(table.rfind(' ', sign - 1)));
}

TEST_F(Profiling, ALineHasTheEnergyOfTheCallsThatAreMadeOnIt) {
  profile({program("sim-team"), "lines"});
  for (const Arguments& view : {Arguments{"--by", "line"}, Arguments{"--source", "caller"}}) {
    const std::string text = run_joules(Arguments{"report", folder()} + view).out;
    EXPECT_NEAR(share_beside(text, "// the dear call"), 75, 8) << text;
    EXPECT_NEAR(share_beside(text, "// the cheap call"), 25, 8) << text;
  }
  const std::string helper = run_joules({"report", folder(), "--source", "helper"}).out;
  EXPECT_THAT(helper, ContainsRegex("step\\(&point\\);.*Called from.*the dear call.*the cheap call"));
  EXPECT_THAT(run_joules({"report", folder(), "--source", "nothing"}).err, HasSubstr("no sampled function"));
  // A struct that C names by a typedef is no lambda.
  EXPECT_THAT(run_joules({"report", folder(), "--tree"}).out, HasSubstr(" step(point_t const*)"));
}

TEST_F(Profiling, ARecursionWithTwoCallsDoesNotMakeASiteOfEachWayDown) {
  profile({"-F", "2000", program("sim-team"), "recursion"});
  EXPECT_LT(joules::store::read_log(folder()).site_count(), 300U);
  const std::string lines = run_joules({"report", folder(), "--by", "line"}).out;
  EXPECT_GT(share_beside(lines, "// the first way"), 90) << lines;
  EXPECT_GT(share_beside(lines, "// the second way"), 90) << lines;
}

TEST_F(Profiling, TheCopiesForAComparatorBelongToTheLineThatSortsWithIt) {
  profile({program("sim-team"), "copies"});
  const std::string lines = run_joules({"report", folder(), "--by", "line"}).out;
  EXPECT_GT(share_beside(lines, "std::sort("), 70) << lines;
  EXPECT_THAT(lines, Not(HasSubstr("struct Row")));
  EXPECT_THAT(run_joules({"report", folder(), "--source", "Row::Row"}).out,
              ContainsRegex("struct Row.*Called from.*std::sort"));
}

TEST_F(Profiling, TheKernelsFunctionsLieBelowItsFrame) {
  const Json result = profile({target, "kernel"});
  const bool sees_names =
      read_text("/proc/kallsyms").substr(0, 16).find_first_not_of('0') != std::string::npos;
  if (result["sampler"].string() != "perf" || sum(call_trees(), ";[kernel]") == 0 || !sees_names)
    GTEST_SKIP() << "this user may not see the kernel";
  const double kernel_joules = result["functions"]["all"].named("[kernel]")["total_joules"].number();
  EXPECT_GT(sum(call_trees(), "[kernel];"), 0.9 * kernel_joules);
  EXPECT_NEAR(result["modules"].named("[kernel]")["joules"].number(), kernel_joules, 1e-9);
  EXPECT_EQ(result["functions"]["all"].at(0)["module"].string(), "[kernel]");
  const Json change =
      Json::parse(run_joules({"report", folder(), "--against", folder(), "--export-json", "-"}).out);
  EXPECT_NEAR(change["functions"]["all"].named("[kernel]")["after_joules"].number(), kernel_joules, 1e-3);
  // A filter is for the program's own functions.
  EXPECT_GT(sum(call_trees(), ";vfs_read"), 0);
  const Json filtered =
      Json::parse(run_joules({"report", folder(), "--filter", "vfs_", "--export-json", "-"}).out);
  EXPECT_EQ(filtered["functions"]["app"].size(), 0U);
}

TEST(KernelSymbols, AnAddressHasTheNameOfItsFunctionUnlessThoseAreHidden) {
  std::istringstream listing(
      "ffffffff81000100 t tcp_ack.cold\nffffffff81000000 T memcpy\nffffffff81000080 D data\n"
      "ffffffffc0001000 t probe\t[module]\n");
  joules::symbols::KernelSymbols symbols(listing);
  std::istringstream hidden("0000000000000000 T hidden\n");
  EXPECT_EQ(symbols.find(0xffffffff81000090)->front().function->name, "memcpy");
  EXPECT_EQ(symbols.find(0xffffffff81000100)->front().function->name, "tcp_ack");
  EXPECT_EQ(symbols.find(0xffffffffc0001001)->front().function->name, "probe");
  EXPECT_EQ(symbols.find(0xffffffff90000000), nullptr);
  EXPECT_EQ(joules::symbols::KernelSymbols(hidden).find(16), nullptr);
}

class Twins : public Profiling {
 protected:
  bool can(const std::string& script) {
    return Process({"sh", "-ec", script, program("sim-twins"), COMPILER, TWINS_SOURCE}, "", machine.root())
               .wait()
               .status == 0;
  }
  double share_of(const std::string& name) {
    return sum(call_trees(), name) / summary()["program_joules"].number();
  }
};

TEST_F(Twins, StrippedCodeHasATotalAndAdviceAndMiniDebugInfoNamesIt) {
  shell(R"(strip "$0" -o twins)", {program("sim-twins")});
  const Json stripped = profile({"./twins"});
  EXPECT_GT(stripped["modules"].named("twins")["joules"].number(), 0.8 * stripped["program_joules"].number());
  EXPECT_THAT(outcome.err, ContainsRegex("functions of twins that have no names; .*--debug-dir"));

  if (!can(
          R"(objcopy --only-keep-debug "$0" mini; strip -g mini; xz mini; objcopy --add-section .gnu_debugdata=mini.xz twins)"))
    GTEST_SKIP() << "there is no xz";
  profile({"./twins"});
  EXPECT_GT(share_of(";castor(") + share_of(";pollux("), 0.8);
  EXPECT_THAT(outcome.err, Not(HasSubstr("have no names")));
}

TEST_F(Twins, ADebugServerIsAskedOnlyOnRequestAndItsNamesAreStored) {
  shell(R"(strip "$0" -o twins; id=$(readelf -n twins | sed -n 's/.*Build ID: //p')
           mkdir -p server/buildid/$id; cp "$0" server/buildid/$id/debuginfo)",
        {program("sim-twins")});
  launcher = {"env", "DEBUGINFOD_URLS=file://" + path("server"), "DEBUGINFOD_CACHE_PATH=" + path("cache")};
  profile({"./twins"});
  EXPECT_FALSE(exists(path("cache")));
  if (::dlopen("libdebuginfod.so.1", RTLD_LAZY) == nullptr) GTEST_SKIP() << "there is no libdebuginfod";
  const Json result = profile({"--debuginfod", "./twins"});
  EXPECT_GT(share_of(";castor(") + share_of(";pollux("), 0.8);
  const Json again = Json::parse(run_joules({"report", folder(), "--export-json", "-"}).out);
  EXPECT_THAT(result["functions"].lost_in(again["functions"]), IsEmpty());

  profile({"--debuginfod", "./twins"});
  EXPECT_GT(share_of("stir("), 0.8);
  launcher = {"env", "DEBUGINFOD_URLS="};
  EXPECT_THAT(run(command({"--debuginfod", "true"})).err, HasSubstr("set DEBUGINFOD_URLS"));
}

TEST_F(Twins, SplitDwarfGivesInlinedFunctionsAndTheirSourceFromAnyFolder) {
  ASSERT_TRUE(can(
      R"(mkdir -p made/src; cp "$2" made/src; cd made; "$1" -O2 -g -gsplit-dwarf src/twins.cpp -o ../twins)"));
  profile({"./twins"});
  EXPECT_GT(share_of("stir("), 0.8);
  EXPECT_THAT(run_joules({"report", folder(), "--source", "stir"}).out,
              ContainsRegex("%[^\n]* state = state \\*"));
  std::ofstream(path("made/src/twins.cpp"), std::ios::app) << "\n";
  EXPECT_THAT(run_joules({"report", folder(), "--source", "stir"}).out,
              HasSubstr("has changed since the profile"));
}

TEST_F(Twins, FunctionsThatWereFoldedIntoOneSaySo) {
  if (!can(R"("$1" -O2 -g -ffunction-sections -fuse-ld=gold -Wl,--icf=all "$2" -o twins)"))
    GTEST_SKIP() << "there is no gold";
  profile({"./twins"});
  EXPECT_GT(share_of("castor(unsigned long) [folded with pollux(unsigned long)]"), 0.8);
}

}  // namespace
}  // namespace test
