// The results folder, names and symbols, settings, and the log.
#include <csignal>

#include "fixture.hpp"
#include "import/joularjx_config.hpp"
#include "report/export/profile_csv.hpp"
#include "store/profile_log.hpp"
#include "text/cpp_name.hpp"

namespace test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::Key;
using testing::StartsWith;

double sum_of_folder(const std::string& folder) {
  double total = 0;
  for (const auto& file : fs::directory_iterator(folder)) total += sum(read_rows(file.path()));
  return total;
}

TEST_F(Profiling, AllListsTheStreamsFunctionsAndAppChargesThemToTheCaller) {
  machine.add_gpu(50);
  const Json result = profile({"--filter", "Package1::", target, "cout"});
  EXPECT_THAT(fs::path(folder()).filename().string(), testing::MatchesRegex("sim-target-[0-9]+-[0-9]{13}"));
  const double program_joules = result["program_joules"].number();
  const double app_joules = program_joules - result["outside_app_joules"].number();

  for (const std::string kind : {"runtime/methods/power.csv", "runtime/calltree/power.csv",
                                 "total/methods/energy.csv", "total/calltree/energy.csv"}) {
    const Rows all = read_rows(folder() + "/all/" + kind);
    EXPECT_GT(sum(all, "std::"), 0) << kind;
    EXPECT_THAT(read_rows(folder() + "/app/" + kind), ElementsAre(Key("Package1::a()"))) << kind;
    EXPECT_LT(all.contains("Package1::a()") ? all.at("Package1::a()") : 0, 0.5 * sum(all)) << kind;
  }
  EXPECT_THAT(call_trees(),
              Contains(Key(testing::ContainsRegex("^_start;.*;main;.*Package1::a\\(\\);.*std::ostream"))));
  EXPECT_NEAR(sum(read_rows(folder() + "/all/runtime/methods/power.csv")),
              program_joules / result["seconds"].number(), 8);
  EXPECT_THAT(
      read_rows(folder() + "/app/evolution/" + joules::report::safe_file_name("Package1::a()") + ".csv"),
      Contains(Key(testing::MatchesRegex("[0-9]{10}"))));

  for (const auto& [view, joules] : {std::pair{"all", program_joules}, std::pair{"app", app_joules}}) {
    EXPECT_NEAR(sum(methods(view)), joules, 1e-6);
    EXPECT_NEAR(sum(call_trees(view)), joules, 1e-6);
    EXPECT_NEAR(sum_of_folder(folder() + "/" + view + "/evolution"), joules, 1e-6);
  }
  EXPECT_NEAR(app_joules, sum(call_trees(), "Package1::a()"), 1e-6);
  double ledger_joules = 0;
  for (const char* part : {"program", "other", "profiler", "idle", "gpu"})
    ledger_joules += result["ledger"][part].number();
  EXPECT_NEAR(ledger_joules,
              result["domains"].named("package-0")["joules"].number() +
                  result["domains"].named("nvidia_gpu_0")["joules"].number(),
              1e-9);
  EXPECT_EQ(result["attribution"].string(), "fit");
  EXPECT_THAT(outcome.err, HasSubstr("joules report " + folder()));
}

TEST_F(Profiling, OverloadsTemplatesLambdasAndInlinedFunctionsStayApart) {
  const Json result = profile({"--filter", "names::", target, "names"});
  for (const char* name : {"names::overload(int)", "names::overload(char**)",
                           "int names::with_enum<(names::E)0>(int, double)", "names::inlined(long)"}) {
    EXPECT_THAT(methods("app"), Contains(Key(name)));
  }
  EXPECT_THAT(methods("app"),
              Contains(Key(AllOf(StartsWith("names::inlined(std::"), testing::EndsWith(" const*)")))));
  EXPECT_THAT(
      call_trees(),
      Contains(Key(AllOf(HasSubstr("std::_Function_handler<void"), HasSubstr(";names::all()::{lambda")))));
  EXPECT_GT(sum(call_trees(), "names::all();names::inlined(long);sim::Workload::burn("), 0);
  const Json function = result["functions"]["app"].named("names::overload(int)");
  EXPECT_THAT(function["file"].string(), testing::EndsWith("target.cpp"));

  const joules::profile::CallTable calls = joules::store::load_log(folder()).profile->calls;
  EXPECT_TRUE(std::any_of(calls.sites().begin(), calls.sites().end(), [&](const auto& site) {
    return calls.paths()[site.line.file].ends_with("workload.hpp") && site.line.line > 0;
  }));
}

TEST_F(Profiling, WithoutAFilterAppIsTheProgramsOwnCode) {
  profile({target, "cout"});
  const Rows trees = call_trees("app");
  EXPECT_GT(sum(trees, "Package1::a()"), 0.9 * sum(trees));
  EXPECT_EQ(sum(trees, ";std::") + sum(trees, "_start") + sum(trees, "printf"), 0);
}

TEST_F(Profiling, AFilterThatMatchesNothingSuggestsPrefixes) {
  const Json result = profile({"--filter", "overload", target, "names"});
  EXPECT_THAT(result["warnings"].strings(),
              Contains(HasSubstr("'overload' matches no sampled function; --filter would match 'names::'")));
  EXPECT_THAT(methods("app"), IsEmpty());
  EXPECT_NEAR(result["outside_app_joules"].number(), result["program_joules"].number(), 1e-9);
}

TEST_F(Profiling, DebugFilesAreFoundByBuildIdOrLinkAndAWrongOneIsRefused) {
  const std::string stripped = path("stripped.so");
  const auto shell = [&](const std::string& script) {
    ASSERT_EQ(Process({"sh", "-ec", script, "sh", plugin, target}, "", machine.root()).wait().status, 0)
        << script;
  };
  const auto profile_plugin = [&] {
    profile({"--debug-dir", path("debug"), target, "plugin", stripped});
    return call_trees();
  };
  shell(
      R"(objcopy --only-keep-debug "$1" plugin.debug; objcopy --strip-all --add-gnu-debuglink=plugin.debug "$1" stripped.so)");
  EXPECT_GT(sum(profile_plugin(), "hidden_work(sim::Workload const&, double);sim::Workload::burn"), 1);

  shell(
      R"sh(id=$(readelf -n stripped.so | sed -n 's/.*Build ID: \(..\)/\1\//p'); file=debug/.build-id/$id.debug; mkdir -p "${file%/*}"; mv plugin.debug "$file")sh");
  EXPECT_GT(sum(profile_plugin(), "hidden_work("), 1);

  shell(R"(objcopy --only-keep-debug "$2" plugin.debug; cp plugin.debug debug/.build-id/*/*.debug)");
  EXPECT_GT(sum(profile_plugin(), ";plugin_entry;stripped.so+0x"), 1);
  const Rows functions = methods();
  EXPECT_GT(std::max_element(functions.begin(), functions.end(),
                             [](auto& a, auto& b) { return a.second < b.second; })
                ->second,
            0.8 * sum(functions));
}

TEST_F(Profiling, SplitAndCompressedDebugInformationIsFoundBesideAProgramThatWasMoved) {
  machine.write("built/moved.c",
                "static inline void inlined(void) { for (volatile int i = 0; i < 200000000; ++i) {} }\n"
                "int main(void) { inlined(); }\n");
  shell("cd built; gcc -O2 -g -gz -gsplit-dwarf moved.c -o moved; cd ..; mv built elsewhere");
  profile({"elsewhere/moved"});
  EXPECT_GT(sum(call_trees(), ";main;inlined"), 0.5 * sum(call_trees()));
}

TEST_F(Profiling, OnAnEstimateSharesAreCalledTimeShares) {
  machine.set_variable("JOULES_SOURCES", "estimate");
  const Json result = profile({target, "leaf", "0.1"});
  EXPECT_EQ(result["attribution"].string(), "time");
  EXPECT_THAT(result["warnings"].strings(), Contains(HasSubstr("time shares")));
}

TEST_F(Profiling, WithoutEnergyFunctionsAreNotZeroJoules) {
  machine.pause();
  EXPECT_TRUE(profile({target, "leaf", "0.1"})["program_joules"].is_null());
  for (const char* file : {"/all/total/methods/energy.csv", "/all/runtime/methods/power.csv"}) {
    EXPECT_THAT(read_text(folder() + file), AllOf(HasSubstr(",N/A\n"), Not(HasSubstr(",0\n"))));
  }
}

TEST_F(Profiling, AFullDiskIsAClearErrorAndTheProgramFinishes) {
  launcher = {"sh", "-c", R"(ulimit -f 8; exec "$@")", "sh"};
  outcome = run(command({"-q", target, "leaf", "1.5"}));
  EXPECT_EQ(outcome.status, 125);
  EXPECT_EQ(outcome.out, "done\n");
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("not complete: cannot write"), HasSubstr("free some space")));
}

TEST_F(Profiling, WhatCannotWorkIsRefusedBeforeTheProgramStarts) {
  const std::map<Arguments, std::string> causes = {
      {{"-o", "/dev/null/results"}, "cannot write"}, {{"-F", "0.1"}, "from 1 to 10000"},
      {{"--duration", "soon"}, "expected a time"},   {{"--pid", "1,x"}, "expected process ids"},
      {{"--config", path("none")}, "cannot read"},   {{"--write", "graphs"}, "calltree"}};
  for (const auto& [flags, cause] : causes) {
    outcome = run(command(flags + Arguments{"echo", "started"}));
    EXPECT_EQ(outcome.status, 125);
    EXPECT_EQ(outcome.out, "");
    EXPECT_THAT(outcome.err, HasSubstr(cause));
  }
  EXPECT_THAT(run(command({"--pid", "2147483647"})).err, HasSubstr("no running process"));
  EXPECT_EQ(run(command({"no-such-program"})).status, 127);
  EXPECT_TRUE(fs::is_empty(path("results")));
}

TEST_F(Profiling, TheConfigurationHereIsUsedAndFlagsWin) {
  machine.write("config.properties",
                "filter-method-names = names::overload, \\\r\n  "
                "names::inlined\r\nstack-monitoring-sample-rate: 5\r\nenable-call-trees-consumption=FALSE\r\n"
                "track-consumption-evolution=false\r\noverwrite-runtime-data=false\r\npowermonitor-path=C:"
                "\\\\Power.exe\r\ncolour=blue\r\n");
  Json result = profile({target, "names"});
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("using the settings in config.properties"),
                                 HasSubstr("line 8: the key 'colour' is unknown")));
  EXPECT_THAT(result["filters"].strings(), ElementsAre("names::overload", "names::inlined"));
  EXPECT_DOUBLE_EQ(result["sample_period_seconds"].number(), 0.005);
  EXPECT_FALSE(exists(folder() + "/all/total/calltree") || exists(folder() + "/all/evolution"));
  EXPECT_THAT(fs::directory_iterator(folder() + "/all/runtime/methods")->path().filename().string(),
              testing::MatchesRegex("power-[0-9]{13}.csv"));

  result = profile({"--filter", "main", "-F", "100", "--write", "all", target, "names"});
  EXPECT_THAT(result["filters"].strings(), ElementsAre("main"));
  EXPECT_DOUBLE_EQ(result["sample_period_seconds"].number(), 0.01);
  EXPECT_TRUE(exists(folder() + "/all/evolution"));

  machine.write("config.properties", "database=postgres\n");
  profile({"true"});
  EXPECT_THAT(outcome.err, Not(HasSubstr("config.properties")));
}

TEST_F(Profiling, AConfigurationNamesAPowerFileAndABadValueItsLine) {
  const auto read = [&](const std::string& content) {
    return joules::import::read_joularjx_config(machine.write("settings", content));
  };
  EXPECT_THAT(read("filter-method-names=Package").filters, IsEmpty());
  EXPECT_EQ(read("vm-monitoring=false\nvm-power-path=/tmp/power.csv").power_file, "");
  for (const char* bad : {"save-runtime-data=maybe", "stack-monitoring-sample-rate=0", "logger-level=LOUD",
                          "vm-power-format=amps"}) {
    EXPECT_THAT(error_of([&] { read(std::string("# note\n\n") + bad); }),
                AllOf(HasSubstr("line 3"), HasSubstr("; write ")));
  }
  read("vm-monitoring=true\nvm-power-path=" + machine.write("power", "42\n"));
  EXPECT_EQ(profile({"--config", path("settings"), "true"})["domains"].named("external")["source"].string(),
            "power-file");
}

TEST_F(Profiling, TheLogAloneGivesTheSameProfileAndDamageIsRefused) {
  profile({"--work", "3", target, "leaf", "1.3"});
  const std::string log = read_text(folder() + "/profile.joules");
  const auto report = [&](const std::string& bytes) {
    return run_joules({"report", machine.write("copy.joules", bytes), "--export-json", "-"});
  };
  EXPECT_EQ(report(log).out, read_text(folder() + "/summary.json"));

  EXPECT_THAT(report(log.substr(0, log.size() - 1)).err, HasSubstr("cut short"));
  EXPECT_THAT(report("JOULES PROFILE 2\n" + log.substr(17)).err, HasSubstr("newer version"));
  EXPECT_THAT(report("name,joules\n").err, HasSubstr("not a profile"));
  for (std::size_t at = 17; at < log.size(); at += log.size() / 20) {
    std::string damaged = log;
    damaged[at] = static_cast<char>(damaged[at] ^ 0x10);
    EXPECT_THAT(report(damaged).err, HasSubstr("corrupt")) << at;
  }
}

TEST_F(Profiling, ARunKeepsItsReadingsForReport) {
  run_joules({"run", "-o", path("results"), target, "leaf", "0.3"});
  const Json saved = Json::parse(run_joules({"report", folder(), "--export-json", "-"}).out);
  EXPECT_EQ(saved["kind"].string(), "run");
  EXPECT_EQ(saved["joules"].number(), summary()["joules"].number());
  EXPECT_NEAR(saved["program_joules"].number(), summary()["program_joules"].number(), 1e-3);
}

TEST(CppNames, TheReturnTypeIsSetAside) {
  const std::map<std::string, std::string> starts = {
      {"void ns::f<int>(int)", "ns::f<int>"},
      {"std::map<int, int> const& ns::g<std::pair<int, int> >(int)", "ns::g<"},
      {"unsigned long (anonymous namespace)::h<3>()", "(anonymous namespace)::h"},
      {"decltype ({parm#1}<{parm#2}) ns::less<int>(int, int)", "ns::less"},
      {"bool ns::operator< <int>(A<int>, A<int>)", "ns::operator<"},
      {"ns::A<int>::operator unsigned int() const", "ns::A<int>"},
      {"int (*ns::pick<int>(int))(int)", "ns::pick<"},
      {"int (&ns::row<int>(int)) [2]", "ns::row<"},
      {"operator new(unsigned long)", "operator new"},
      {"[plt of libc.so.6]", "[plt"},
      {"f(int, int)::{lambda(int)#1}::operator()(int) const", "f(int"}};
  for (const auto& [name, start] : starts)
    EXPECT_THAT(std::string(joules::text::qualified_name(name)), StartsWith(start));
  EXPECT_EQ(joules::text::short_name("void std::sort<std::vector<int>::iterator>(int*, int*)", 30),
            "std::sort<…>(int*, int*)");
  EXPECT_EQ(joules::text::short_name("A::operator<<(std::vector<long double> const&)", 40),
            "A::operator<<(std::vector<…> const&)");
}

TEST(CppNames, FileNamesAreSafeAndDistinct) {
  using joules::report::safe_file_name;
  EXPECT_THAT(safe_file_name("../a/b::operator/(char*)\n"), testing::MatchesRegex("[A-Za-z0-9_]+-[0-9a-f]+"));
  EXPECT_NE(safe_file_name("f(int*)"), safe_file_name("f(int&)"));
  EXPECT_NE(safe_file_name(std::string(5000, 'a') + "1"), safe_file_name(std::string(5000, 'a') + "2"));
  EXPECT_LT(safe_file_name(std::string(5000, 'a')).size(), 200);
}

TEST_F(Profiling, RemovingLiveFilesCostsOnlyThem) {
  const std::string script =
      R"(rm -r results/*/app/runtime; "$0" 30 1.2; rm results/*/all/runtime/*/*; "$0" 30 1.2)";
  const Json result = profile({"sh", "-c", script, program("sim-burn")});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(result["quality"].string(), "measured");
  EXPECT_GT(result["program_cpu_seconds"].number(), 2.2);
  EXPECT_THAT(result["warning_codes"].strings(), Contains("live_files_stopped"));
  EXPECT_NEAR(sum(methods()), result["program_joules"].number(), 1e-5);
  for (const char* kept : {"/all/runtime/methods/power.csv", "/all/runtime/calltree/power.csv",
                           "/app/total/calltree/energy.csv", "/report.html"})
    EXPECT_TRUE(exists(folder() + kept)) << kept;
}

TEST_F(Profiling, ALostLogStillLeavesTheTotals) {
  const Json result =
      profile({"sh", "-c", R"(rm results/*/profile.joules; "$0" 30 0.5)", program("sim-burn")});
  EXPECT_EQ(outcome.status, 125);
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("All functions"), HasSubstr("not complete")));
  EXPECT_GT(result["program_joules"].number(), 10);
  EXPECT_NEAR(sum(methods()), result["program_joules"].number(), 1e-5);
}

TEST_F(Profiling, ShortFlagsMayBeJoined) {
  for (const Arguments& flags : {Arguments{"-qF", "100"}, Arguments{"-qF100"}, Arguments{"-F100", "-q"}}) {
    const Json result = profile(flags + Arguments{"true", "-qF", "7"});
    EXPECT_THAT(result["arguments"].strings(), ElementsAre("true", "-qF", "7"));
    EXPECT_DOUBLE_EQ(result["sample_period_seconds"].number(), 0.01);
    EXPECT_THAT(outcome.err, Not(HasSubstr("Energy of")));
  }
}

TEST_F(Profiling, StaticFunctionsOfOneNameInTwoFilesAreTwoRows) {
  for (const char* name : {"sim-namesakes", "sim-namesakes-without-dwarf"}) {
    const Json result = profile({program(name)});
    for (const std::string function : {"work", "ns::toil(long)"}) {
      const std::string extension = function == "work" ? ".c]" : ".cpp]";
      EXPECT_NEAR(
          methods("app")[function + " [long" + extension] / methods("app")[function + " [short" + extension],
          3, 1.2)
          << name << function;
    }
    EXPECT_THAT(result["functions"]["app"].named("work")["file"].string(), testing::EndsWith("long.c"));
    const Outcome reported = run_joules({"report", folder(), "-o", path("out.folded")});
    EXPECT_THAT(read_text(path("out.folded")),
                AllOf(HasSubstr(";work [long.c] "), HasSubstr(";work [short.c] ")))
        << reported.err;
  }
}

TEST(CallTable, ALocalFunctionsLabelSaysAsMuchOfItsFileAsItNeeds) {
  joules::profile::CallTable calls;
  const auto add = [&](const char* file, bool is_local, std::uint32_t module = 0) {
    return calls.add_function({"f", module, {calls.add_path(file), 1}, true, is_local});
  };
  const std::uint32_t first = add("/a/util.c", true);
  EXPECT_EQ(calls.label_of(first), "f");
  const std::uint32_t global = add("/a/main.c", false);
  EXPECT_EQ(add("/include/f.h", false), global);
  EXPECT_EQ(calls.label_of(global), "f");
  EXPECT_EQ(calls.label_of(first), "f [util.c]");
  EXPECT_EQ(calls.namesake_of(add("/a/util.c", true, 1)), first);
  EXPECT_EQ(calls.label_of(add("/b/util.c", true)), "f [/b/util.c]");
  EXPECT_EQ(calls.label_of(first), "f [/a/util.c]");
}

}  // namespace
}  // namespace test
