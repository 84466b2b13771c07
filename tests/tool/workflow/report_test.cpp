#include <filesystem>
#include <fstream>
#include <map>

#include "profile/timeline.hpp"
#include "report/terminal/names.hpp"
#include "report/terminal/terminal.hpp"
#include "text/csv.hpp"
#include "text/encoding.hpp"
#include "tool/workflow/reporting.hpp"

namespace test {
namespace {

namespace fs = std::filesystem;
using testing::ContainsRegex;

std::vector<joules::text::CsvRecord> records_of(const std::string& file) {
  const std::string content = read_text(file);
  joules::text::CsvReader reader(content, ',');
  std::vector<joules::text::CsvRecord> records;
  for (joules::text::CsvRecord record; reader.read(record);) records.push_back(record);
  return records;
}

double sum_of_csv(const std::string& file) {
  double sum = 0;
  for (const joules::text::CsvRecord& record : records_of(file)) {
    EXPECT_EQ(record.fields.size(), 2U) << file;
    sum += std::stod(record.fields.back());
  }
  return sum;
}

TEST_F(Report, TheTreeAddsUpWhatItLeavesOut) {
  const std::string tree = report({planted("plain"), "--tree", "--min-percent", "10"}).out;
  EXPECT_THAT(tree,
              ContainsRegex("55.00 J +100.0 % +27.50 W +main\n +40.00 J +72.7 % +40.00 W +app::solve\n"));
  EXPECT_THAT(tree, ContainsRegex("15.00 J +27.3 % +10.00 J .* app::parse\n +5.000 J .* \\(1 smaller\\)\n"));
}

TEST_F(Report, TheTerminalEndsWithTheFunctionsToFixAndNotTheirHelper) {
  const std::string out = report({planted("helper")}).out;
  const std::string last = out.substr(out.find("Your functions that cost most"));
  EXPECT_THAT(last, ContainsRegex("27.00 J +[0-9]+ % +54.0 % +45.00 W +hungry +app::solve\n"
                                  " +18.00 J +[0-9]+ % +36.0 % +15.00 W +slow +app::parse\n"));
  EXPECT_THAT(last, Not(ContainsRegex("app::dot|main")));
}

TEST_F(Report, AFlatProfileHasLargestFunctionsTooAndMainIsNotOne) {
  const std::string out = report({planted("flat")}).out;
  const std::string last = out.substr(out.find("Your functions that cost most"));
  EXPECT_THAT(last, ContainsRegex("function\n[^\n]* app::largest\n"));
  EXPECT_THAT(last, Not(HasSubstr("main")));
}

TEST_F(Report, TheScriptsThatStartAnInterpreterAreNotTheFunctionsToFix) {
  EXPECT_THAT(report({planted("wrapped")}).out,
              ContainsRegex("The functions that cost most[^\n]*\n[^\n]*\n[^\n]* std::interpret\n"));
}

TEST_F(Report, NoFunctionIsCalledHungryOrSlowWithoutAPowerOfItsOwn) {
  EXPECT_THAT(report({planted("time")}).out, Not(ContainsRegex("hungry|slow")));
  EXPECT_THAT(report({planted("inseparable")}).out,
              testing::AllOf(ContainsRegex("hungry +app::solve"),
                             Not(ContainsRegex("(hungry|slow) +app::(left|right)"))));
}

TEST_F(Report, AnotherFilterRecalculatesAndKeepsTheTotal) {
  const std::string plain = planted("plain");
  EXPECT_THAT(report({plain, "--filter", "app::parse", "--top", "1"}).out,
              ContainsRegex("15.00 J [^\n]* app::parse\n  40.00 J of the program's energy lies outside"));
  EXPECT_EQ(exported({plain, "--filter", "app::parse", "--scope", "app"}, "a.folded"),
            "[outside app] 40000000\napp::parse 15000000\n");
}

TEST_F(Report, FunctionsThatAlwaysRunTogetherAreTimeSharesInEveryView) {
  const std::string inseparable = planted("inseparable");
  const Outcome table = report({inseparable});
  EXPECT_THAT(table.out, AllOf(ContainsRegex("40.00 W +app::solve"), ContainsRegex("time share +app::left")));
  EXPECT_THAT(table.err, HasSubstr("20.0 % of the energy is in time shares"));
  EXPECT_THAT(report({inseparable, "--tree"}).out,
              ContainsRegex("10.00 W +app::pair\n[^\n]*time share +app::"));
  EXPECT_THAT(exported({inseparable}, "a.svg"), HasSubstr("app::left (5000000 µJ, 10.0 %, time share)"));

  const Json rows = json_of({inseparable})["functions"]["all"];
  EXPECT_TRUE(rows.named("app::solve")["power_resolved"].boolean());
  const Json left = rows.named("app::left");
  EXPECT_FALSE(left["power_resolved"].boolean());
  EXPECT_NEAR(left["self_joules"].number(), 2.5, left["margin_joules"].number());

  const Json changes = json_of({inseparable, "--against", inseparable})["functions"]["all"];
  EXPECT_TRUE(changes.named("app::left")["time_share"].boolean());
  EXPECT_FALSE(changes.named("app::solve")["time_share"].boolean());
}

TEST_F(Report, FoldedStacksAreInWholeMicrojoules) {
  EXPECT_EQ(
      exported({planted("plain")}, "a.folded"),
      "main;app::parse 10000000\nmain;app::parse;std::read 5000000\nmain;app::solve;app::solve 40000000\n");
}

TEST_F(Report, RoundedRowsStillAddUp) {
  EXPECT_EQ(exported({planted("thirds")}, "a.folded"), "a 33333\nb 33334\nc 33333\n");
}

TEST_F(Report, TheTraceAndTheSvgAddUp) {
  const std::string plain = planted("plain");
  const Json events = Json::parse(exported({plain}, "a.trace.json"))["traceEvents"];
  std::map<std::string, double> microjoules;
  for (std::size_t i = 0; i < events.size(); ++i) {
    const Json event = events.at(i);
    if (event["ph"].string() == "X") microjoules["slices"] += event["args"]["program_uJ"].number();
    if (event["ph"].string() != "C" || events.at(i + 1)["name"].string() != event["name"].string()) continue;
    microjoules[event["name"].string()] +=
        event["args"]["W"].number() * (events.at(i + 1)["ts"].number() - event["ts"].number());
  }
  for (const char* track : {"slices", "program", "package-0"})
    EXPECT_NEAR(microjoules[track], 55e6, 0.5) << track;
  const std::string svg = exported({plain}, "a.svg");
  for (const char* title : {"program (55000000 µJ", "app::parse (15000000 µJ", "app::solve (40000000 µJ"})
    EXPECT_THAT(svg, HasSubstr(title));
  EXPECT_THAT(exported({planted("time")}, "time.svg"), HasSubstr("split by time alone"));
}

TEST_F(Report, AwkwardNamesStayText) {
  const std::string awkward = planted("awkward");
  std::vector<std::string> outputs = {report({awkward}).out, report({awkward, "--tree"}).out,
                                      report({awkward, "--against", planted("plain")}).out};
  for (const char* name : {"a.folded", "a.callgrind", "a.svg", "a.html", "a.trace.json"})
    outputs.push_back(exported({awkward}, name));
  for (const std::string& output : outputs) {
    EXPECT_THAT(output, HasSubstr("break"));
    EXPECT_THAT(output, Not(HasSubstr("line\nbreak")));
    EXPECT_THAT(output, Not(HasSubstr("\x1b")));
    EXPECT_EQ(joules::text::valid_utf8(output), output);
  }
  EXPECT_THAT(read_text(path("a.folded")), HasSubstr("main;semi\\x3bcolon 1000000\nmain;worker_3 1000000\n"));
  EXPECT_THAT(read_text(path("a.html")), Not(HasSubstr("<img")));
  EXPECT_EQ(Json::load(path("a.trace.json"))["traceEvents"].named("line\nbreak")["ph"].string(), "X");
}

TEST_F(Report, AFolderMayHaveTheNameOfACommand) {
  planted("plain", "profile");
  EXPECT_THAT(Process({program("joules"), "report", "profile"}, "", machine.root()).wait().out,
              HasSubstr("55.00 J"));
}

TEST_F(Report, MissingEnergyIsNeverExportedAsZero) {
  const std::string lost = planted("unavailable");
  EXPECT_THAT(refusal({lost, "-o", path("a.folded"), "-o", path("a.html")}), HasSubstr("unavailable"));
  EXPECT_FALSE(exists(path("a.folded")));
  EXPECT_TRUE(exists(path("a.html")));
  EXPECT_THAT(refusal({planted("plain"), "--against", lost}), HasSubstr("unavailable"));
  EXPECT_THAT(exported({lost}, "a.trace.json"), Not(HasSubstr("\"W\"")));
}

TEST_F(Report, ACutProfileOpensAndABadOneIsRefused) {
  const std::string whole = read_text(planted("plain") + "/profile.joules");
  write("cut", whole.substr(0, whole.size() * 6 / 10));
  const Json cut = json_of({path("cut")});
  EXPECT_NEAR(cut["program_joules"].number(), 15, exactly);
  EXPECT_EQ(cut["quality"].string(), "incomplete");
  EXPECT_THAT(report({path("cut"), "-o", path("a.folded")}).err, HasSubstr("cut short"));
  write("corrupt", std::string(whole).replace(whole.size() / 2, 4, "oops"));
  EXPECT_THAT(refusal({path("corrupt")}), HasSubstr("is corrupt"));
  write("newer", std::string(whole).insert(whole.find('\n'), "9"));
  EXPECT_THAT(refusal({path("newer")}), HasSubstr("newer version"));
  EXPECT_THAT(refusal({path("plain"), "-o", path("a.png")}), HasSubstr("end it in .html"));
}

TEST_F(Report, OpenGivesThePageToTheBrowserAsOneArgument) {
  const std::string folder = planted("plain", "a; b");
  const auto open_with = [&](const std::string& browser) {
    return run({"env", "BROWSER=" + browser, program("joules"), "report", folder, "--open"});
  };
  EXPECT_THAT(open_with("head -c 15").out, testing::StrCaseEq("<!doctype html>"));
  EXPECT_THAT(open_with("false").err, ContainsRegex("cannot show the page.*view.html"));
}

TEST_F(Report, OtherToolsWordsLeadToOurs) {
  EXPECT_THAT(run_joules({"record", "ls"}).err, HasSubstr("`joules profile`"));
  EXPECT_THAT(run_joules({"stat", "ls"}).err, HasSubstr("`joules run`"));
  EXPECT_THAT(run_joules({"diff"}).err, HasSubstr("--against"));
  EXPECT_EQ(run_joules({"help"}).out, run_joules({"--help"}).out);
  EXPECT_EQ(run_joules({"help", "report"}).out, run_joules({"report", "--help"}).out);
}

TEST(TerminalNames, ThoseThatAreCutKeepThePartInWhichTheyDiffer) {
  const std::string common = "solver::step<std::vector<double, std::allocator<double> >, policy::";
  const std::vector<std::string> names = {common + "Exact>(int)", common + "Rough>(int)", "main"};
  const std::vector<std::string> fitted = joules::report::fit_names(names, 32);
  EXPECT_THAT(fitted, testing::ElementsAre("solver::step<…Exact>(int)", "solver::step<…Rough>(int)", "main"));
  EXPECT_EQ(joules::report::fit_names(names, joules::report::unlimited_columns), names);

  const auto compile = [](const std::string& file) {
    return Arguments{"cc1plus", "-quiet", "-I", std::string(90, 'i'), "src/" + file, "-dumpbase", file};
  };
  EXPECT_THAT(joules::report::fit_arguments({compile("a.cpp"), compile("b.cpp")}, 40),
              testing::ElementsAre("cc1plus … src/a.cpp", "cc1plus … src/b.cpp"));
}

TEST_F(Report, AParentFolderOpensItsNewestResultAndSaysSo) {
  fs::create_directory(path("results"));
  EXPECT_THAT(refusal({path("results")}), HasSubstr("holds no result"));
  planted("plain", "results/b-1-1000");
  EXPECT_NEAR(json_of({path("results")})["program_joules"].number(), 55, exactly);
  planted("changed", "results/a-2-4000000000000");
  const auto here = [&](const Arguments& flags) {
    return Process(Arguments{program("joules"), "report"} + flags, "", machine.root()).wait();
  };
  EXPECT_THAT(here({}).err, HasSubstr("no joules-results here"));
  fs::rename(path("results"), path("joules-results"));
  EXPECT_THAT(here({}).err,
              HasSubstr("opened joules-results/a-2-4000000000000, the newest of the 2 results"));
  const Json change = Json::parse(here({"--against", "joules-results", "--export-json", "-"}).out);
  EXPECT_NEAR(change["before"]["program_joules"].number(), 55, exactly);
  EXPECT_GT(std::abs(change["after"]["program_joules"].number() - 55), 1);
}

TEST_F(Report, ASavedComparisonReadsAsItDidAtFirst) {
  write("a.csv", "Time,package-0,\n1,100,\n1,110,\n1,120,\n1,130,\n1,140,\n1,150,\n");
  write("b.csv", "Time,package-0,\n1,91,\n1,102,\n1,113,\n1,124,\n1,135,\n1,146,\n");
  const Outcome first = run_joules({"compare", "--from", path("a.csv"), path("b.csv"), "--paired", "--metric",
                                    "package", "--export-json", path("c.json")});
  EXPECT_THAT(first.out, HasSubstr("paired"));
  EXPECT_EQ(report({path("c.json")}).out, first.out);
  EXPECT_THAT(refusal({path("c.json"), "-o", path("a.svg")}), HasSubstr("a comparison has none"));
}

TEST_F(Report, TheFolderForJoularjxReaderAddsUpAndOpensAgain) {
  const Arguments arguments = {planted("awkward"), "--filter", "semi", "--export-joularjx", path("out")};
  ASSERT_EQ(report(arguments).status, 0);
  const std::string folder = path("out/42-1700000000000/");
  for (const char* file : {"all/total/methods/joularJX-42-all-methods-energy.csv",
                           "all/total/calltrees/joularJX-42-all-call-trees-energy.csv",
                           "app/total/methods/joularJX-42-filtered-methods-energy.csv",
                           "app/total/calltrees/joularJX-42-filtered-call-trees-energy.csv"}) {
    EXPECT_NEAR(sum_of_csv(folder + file), 12, 1e-9) << file;
  }
  const auto rows = records_of(folder + "all/total/methods/joularJX-42-all-methods-energy.csv");
  EXPECT_EQ(rows.size(), 12U);
  for (const joules::text::CsvRecord& row : rows) {
    const std::string& label = row.fields[0];
    EXPECT_THAT(label, Not(ContainsRegex("^=|^nan$|[*?/;.<\n-]")));
    EXPECT_NEAR(sum_of_csv(folder + "all/evolution/joularJX-42-" + label + "-evolution.csv"), 1, exactly);
  }
  EXPECT_NEAR(json_of({path("out")})["program_joules"].number(), 12, exactly);
  EXPECT_THAT(refusal(arguments), HasSubstr("exists already"));
}

TEST_F(Report, JoularjxFoldersOpenInAnyLocale) {
  const std::string trees = "jx/7-1700000000000/all/total/calltrees/trees.csv";
  write("jx/7-1700000000000/app/total/methods/methods.csv", "my.A.main,4.0000\n");
  for (const char* content :
       {"my.A.main,1.5000\nmy.A.main;java.B.<init>,2.5000\njava.C.run,1.2500\n",
        "my.A.main,1,5000\r\nmy.A.main;java.B.<init>,2,5000\r\njava.C.run,1,2500\r\n",
        "\xEF\xBB\xBFstack;J\nmy.A.main;1,5\n\"my.A.main;java.B.<init>\";2,5\njava.C.run;1,25"}) {
    write(trees, content);
    const Json profile = json_of({path("jx")});
    EXPECT_EQ(profile["program_joules"].number(), 5.25) << content;
    const Json main = profile["functions"]["app"].named("my.A.main");
    EXPECT_EQ(main["self_joules"].number(), 4) << content;
    EXPECT_TRUE(main["watts"].is_null() && main["margin_joules"].is_null() &&
                profile["ledger"]["idle"].is_null());
  }
  EXPECT_EQ(json_of({path("jx"), "--against", path("jx")})["verdict"].string(), "unjudged");
  write(trees, "my.A.main,1.5\nmy.A.work,NaN\n");
  EXPECT_THAT(refusal({path("jx")}), HasSubstr("trees.csv line 2: it has no number"));
  write(trees, "");
  write("jx/7-1700000000000/all/total/methods/methods.csv", "my.A.main,3.0000\n");
  EXPECT_THAT(report({path("jx")}).err, ContainsRegex("no call trees.*own app files have 4.000 J"));
}

TEST_F(Report, AJoularjxFolderWithoutCallTreesKeepsItsOwnApp) {
  write("jx/7-1700000000000/all/total/methods/m.csv",
        "java.Map.put,70.0\njava.Loader.define,29.5\nshop.Cart.add,0.5\n");
  write("jx/7-1700000000000/app/total/methods/m.csv", "shop.Main.main,60.0\nshop.Cart.add,30.0\n");
  const Json profile = json_of({path("jx"), "-o", path("all.folded")});
  const Json app = profile["functions"]["app"];
  EXPECT_EQ(app.size(), 2);
  EXPECT_EQ(app.named("shop.Main.main")["self_joules"].number(), 60);
  EXPECT_EQ(app.named("shop.Cart.add")["total_joules"].number(), 30);
  EXPECT_EQ(profile["outside_app_joules"].number(), 10);
  EXPECT_EQ(profile["functions"]["all"].named("shop.Cart.add")["total_joules"].number(), 0.5);
  // No caller is made up.
  EXPECT_EQ(read_text(path("all.folded")),
            "java.Loader.define 29500000\njava.Map.put 70000000\nshop.Cart.add 500000\n");
}

TEST(Timeline, ASlowCounterIsSpreadAndAFailedOneIsAGap) {
  joules::profile::Timeline timeline;
  for (const double joules : {0.0, 6.0, double{NAN}, 2.0, 0.0}) {
    const std::int64_t start_ns = std::ssize(timeline.spans) * 1'000'000'000;
    timeline.spans.push_back({start_ns, start_ns + 1'000'000'000, {joules}});
  }
  EXPECT_THAT(timeline.domain_watts(0), ElementsAre(3, 3, testing::IsNan(), 2, testing::IsNan()));
}

TEST(Timeline, TooManyCostsMakeLongerSpansAndLoseNothing) {
  joules::profile::TimelineBuilder builder({}, 100);
  joules::attribute::Window window;
  for (std::uint32_t site = 0; site < 5000; ++site) window.activities.push_back({0, 1, site});
  for (int i = 0; i < 100; ++i) {
    window.start_ns = std::exchange(window.end_ns, window.end_ns + 1'000'000);
    builder.add(window, {std::vector<double>(5000, 1)});
  }
  const joules::profile::Timeline timeline = builder.take();
  double joules = 0;
  for (const joules::profile::Span& span : timeline.spans) {
    for (const joules::profile::SiteCost& part : span.costs) joules += part.cost.joules;
  }
  EXPECT_EQ(joules, 500'000);
  EXPECT_LE(timeline.spans.size(), 80U);
}

TEST_F(Report, ExportsHoldGpuKernelsUnlessAScopeLeavesThemOut) {
  const std::string gpu = planted("gpu-300");
  const std::string both = exported({gpu}, "both.folded");
  EXPECT_THAT(both, HasSubstr("main;app::solve;<gemm> [gpu] 300000000\n"));
  EXPECT_THAT(both, HasSubstr("main;app::solve;app::solve 40000000\n"));
  EXPECT_EQ(exported({gpu, "--scope", "all"}, "cpu.folded"), exported({planted("plain")}, "plain.folded"));
  EXPECT_EQ(exported({gpu, "--scope", "gpu"}, "gpu.folded"),
            "[gpu idle] 25000000\nmain;app::solve;<gemm> 300000000\nmain;app::solve;sum 50000000\n");
  EXPECT_THAT(exported({gpu}, "both.callgrind"), HasSubstr("summary: 430000000 2000\n"));
  EXPECT_THAT(exported({gpu}, "both.svg"), HasSubstr("375.0 J on the GPUs"));
  EXPECT_THAT(exported({gpu}, "both.trace.json"), HasSubstr("<gemm>"));
  EXPECT_THAT(report({gpu, "--tree"}).out, ContainsRegex("Call tree .all.*Call tree .gpu.*300.0 W +<gemm>"));
  EXPECT_THAT(report({gpu, "--top", "1"}).out, ContainsRegex("50.00 J +13.3 % +7 +500.0 ms +.1 more"));
  EXPECT_THAT(refusal({planted("plain"), "--scope", "gpu"}), HasSubstr("joules profile --gpu-kernels"));
}

}  // namespace
}  // namespace test
