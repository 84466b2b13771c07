// Python, Java, Node and .NET under --jit.
#include <fstream>

#include "tool/languages/fixture.hpp"

namespace test {
namespace {

using testing::ContainsRegex;

// Their trampolines differ: only the second has a frame pointer.
const std::array pythons = {"python3.12", "python3.14"};

TEST_P(InLanguage, PythonsFunctionsHaveTheEnergyOfItsInterpreterAndLibrary) {
  for (const std::string python : pythons) {
    REQUIRE_RUNTIME(works({runtime(python), "-V"}), python);
    profile({"--jit", runtime(python), "-B", source("hot.py")});
    expect_a_good_profile("hot", "work;Client.via_library", "Fraction.");
    EXPECT_EQ(sum(call_trees("app"), "_PyEval"), 0);
    EXPECT_LT(sum(call_trees(), "[unknown]"), 0.02 * summary()["program_joules"].number());
    EXPECT_THAT(leftovers(), IsEmpty());
  }
}

TEST_P(InLanguageOnce, PythonAndItsExtensionAreOneCallTreeWithTheirOwnPowers) {
  const std::string extension = program("sim_extension.abi3.so");
  REQUIRE_RUNTIME(works({runtime(pythons[0]), "-V"}) && exists(extension), "python3.12, or no Python.h");
  launcher =
      launcher + Arguments{"env", "PYTHONPATH=" + std::filesystem::path(extension).parent_path().string()};
  const Json app = profile({"--jit", runtime(pythons[0]), "-B", source("planted.py")})["functions"]["app"];
  // Each also has the 5 W that the machine draws meanwhile. The work of the two kernels is inlined.
  const Rows trees = call_trees("app");
  EXPECT_GT(sum(trees, ";calls_hungry;"), 0);
  EXPECT_NEAR(sum(trees, ";calls_hungry;"), sum(trees, ";kernels::hungry(double)"), 0.01 * sum(trees));
  const Json rows = Json::parse(
      run_joules({"report", folder(), "--filter", "kernels::", "--filter", "in_python", "--export-json", "-"})
          .out)["functions"]["app"];
  for (const auto& [name, watts] :
       Rows{{"in_python", 15}, {"kernels::frugal(double)", 25}, {"kernels::hungry(double)", 45}}) {
    EXPECT_NEAR(rows.named(name)["watts"].number(), watts, 0.05 * watts) << name;
    EXPECT_GT(app.named(name)["total_joules"].number(), 0);
    std::printf("%s: %.2f W for %.0f W\n", name.c_str(), rows.named(name)["watts"].number(), watts);
  }
}

TEST_P(InLanguageOnce, PythonWithoutTheFlagIsToldOfItAndAMapThatTheUserAskedForStays) {
  const std::string python = runtime(pythons[0]);
  REQUIRE_RUNTIME(works({python, "-V"}), pythons[0]);
  const Arguments script = {"-c", "def spin():\n for i in range(10**7): pass\nspin()"};
  profile(Arguments{python} + script);
  EXPECT_THAT(outcome.err, HasSubstr("not its functions; profile with --jit"));
  EXPECT_THAT(outcome.err, Not(HasSubstr("--filter")));
  for (const Arguments& flag : {Arguments{}, Arguments{"--jit"}}) {
    profile(flag + Arguments{python, "-X", "perf"} + script);
    EXPECT_GT(share_of("spin"), 0.6);
    EXPECT_THAT(leftovers(), testing::SizeIs(1));
  }
}

TEST_P(InLanguageOnce, TheFlagAddsToWhatTheUserHasSet) {
  launcher = {"env", "NODE_OPTIONS=--no-warnings", "JAVA_TOOL_OPTIONS=-Xmx1g", "DOTNET_PerfMapEnabled=1"};
  profile({"--jit", "env"});
  EXPECT_THAT(outcome.out, HasSubstr("NODE_OPTIONS=--no-warnings --perf-basic-prof"));
  EXPECT_THAT(outcome.out, ContainsRegex("JAVA_TOOL_OPTIONS=-Xmx1g [^\n]*PreserveFramePointer"));
  EXPECT_THAT(outcome.out, HasSubstr("DOTNET_PerfMapEnabled=1\n"));
  profile({"env"});
  EXPECT_THAT(outcome.out, Not(HasSubstr("PYTHONPERFSUPPORT")));
}

TEST_P(InLanguage, NodesFunctionsHaveOneRowForAllTheirCompilations) {
  REQUIRE_RUNTIME(works({"node", "--version"}), "node");
  profile({"--jit", "node", source("hot.mjs")});
  expect_a_good_profile("hot", "viaLibrary", "Builtins_");
  const Json functions = summary()["functions"];
  const auto files_of = [&](const std::string& view) {
    std::vector<std::string> files;
    for (std::size_t row = 0; row < functions[view].size(); ++row) {
      const Json file = functions[view].at(row)["file"];
      files.push_back(file.is_null() ? "" : file.string());
    }
    return files;
  };
  EXPECT_THAT(files_of("all"), testing::Contains(testing::StartsWith("node:")));
  EXPECT_THAT(files_of("app"), testing::Each(source("hot.mjs")));
  EXPECT_EQ(functions["app"].named("hot")["line"].number(), 4);
  EXPECT_THAT(leftovers(), IsEmpty());
}

TEST_P(InLanguage, DotnetsMethodsHaveTheEnergyOfItsClassLibrary) {
  const std::string dotnet = runtime("dotnet", "lib/dotnet");
  REQUIRE_RUNTIME(works({dotnet, "--list-sdks"}), "dotnet");
  // The compiler alone, since `dotnet build` may look for packages on the network.
  shell(R"sh(root=$(dirname "$(readlink -f "$(command -v "$1")")")
           last() { printf '%s\n' "$@" | sort -V | tail -1; }
           set -- "$1" "$(last "$root"/shared/Microsoft.NETCore.App/*)"
           for name in Private.CoreLib Runtime Console Collections; do echo "-r:\"$2/System.$name.dll\""; done >references
           DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 "$1" "$(last "$root"/sdk/*/Roslyn/bincore/csc.dll)" -optimize @references -out:hot.dll "$0"
           echo '{"runtimeOptions": {"framework": {"name": "Microsoft.NETCore.App", "version": "'"${2##*/}"'"},
                  "configProperties": {"System.Globalization.Invariant": true}}}' >hot.runtimeconfig.json)sh",
        {source("Hot.cs"), dotnet});
  profile({"--jit", dotnet, "hot.dll"});
  expect_a_good_profile("Example.Hot.Spin", "Example.Hot.ViaLibrary", "System.");
  EXPECT_THAT(leftovers(), IsEmpty());
}

class InJava : public InLanguage {
 protected:
  void SetUp() override {
    InLanguage::SetUp();
    if (!IsSkipped() && !HasFatalFailure())
      REQUIRE_RUNTIME(works({"javac", "-d", machine.root(), source("Hot.java")}), "javac");
  }
  const std::string hot = "com.example.Hot.hot";
};
class InJavaOnce : public InJava {};
INSTANTIATE_TEST_SUITE_P(By, InJava, testing::Values("perf", "signal"),
                         [](const auto& entry) { return entry.param; });
INSTANTIATE_TEST_SUITE_P(By, InJavaOnce, testing::Values("perf"),
                         [](const auto& entry) { return entry.param; });

TEST_P(InJava, AJoularJxConfigurationGivesItsFoldersWithItsNames) {
  if (!is_fallback())
    std::ofstream(path("config.properties"))
        << "filter-method-names=com.example\r\nsave-runtime-data=true\r\n";
  profile({"--jit", "java", "com.example.Hot", "2"});
  expect_a_good_profile(hot, "com.example.Hot.viaLibrary", "java.util.TreeMap.");
  for (const auto& [name, joules] : methods("app")) EXPECT_THAT(name, testing::StartsWith("com.example."));
  for (const std::string view : {"/all", "/app"}) {
    EXPECT_GT(read_rows(folder() + view + "/runtime/methods/power.csv")[hot], 0);
    EXPECT_FALSE(std::filesystem::is_empty(folder() + view + "/evolution"));
  }
  shell(R"("$0" report "$1" --export-joularjx exported; grep -rq "^$2," exported)",
        {program("joules"), folder(), hot});
  EXPECT_THAT(leftovers(), IsEmpty());
}

TEST_P(InJavaOnce, AJvmThatOutlivesTheProfileIsAskedForItsNames) {
  profile({"--jit", "--duration", "1.2", "java", "com.example.Hot", "1.6"});
  EXPECT_GT(share_of(hot), 0.5);
  EXPECT_THAT(leftovers(), IsEmpty());
}

TEST_P(InJavaOnce, AMapThatTheUserAskedForStays) {
  profile({"--jit", "java", "-XX:+DumpPerfMapAtExit", "com.example.Hot", "0.1"});
  EXPECT_THAT(leftovers(), testing::ElementsAre(HasSubstr("perf-")));
}

TEST_P(InJavaOnce, AMapThatComesAtTheExitNamesTheWholeRun) {
  const Json result = profile({"java", "-XX:+PreserveFramePointer", "-XX:+UnlockDiagnosticVMOptions",
                               "-XX:+DumpPerfMapAtExit", "com.example.Hot", "2"});
  EXPECT_THAT(leftovers(), testing::SizeIs(1));
  expect_a_good_profile(hot, "com.example.Hot.viaLibrary", "java.util.TreeMap.");
  EXPECT_GT(read_rows(folder() + "/app/runtime/methods/power.csv")[hot], 0);
  const Json again = Json::parse(run_joules({"report", folder(), "--export-json", "-"}).out);
  EXPECT_THAT(result["functions"].lost_in(again["functions"]), IsEmpty());
}

TEST_P(InJavaOnce, TheOptionThatIsAdvisedNamesAMethodThatStaysInterpreted) {
  std::ofstream(path("Seldom.java")) << R"(class Seldom {
    static void sort() { java.util.Arrays.sort(new java.util.Random(1).ints(500_000).toArray()); }
    public static void main(String[] arguments) { for (int i = 0; i < 20; i++) sort(); } })";
  shell("javac Seldom.java");
  const std::string option = "-XX:CompileCommand=CompileThresholdScaling,Seldom*::*,0.001";
  profile({"--jit", "--filter", "Seldom", "java", "Seldom"});
  EXPECT_THAT(outcome.err, HasSubstr(option));
  const double before = share_of("Seldom.sort");
  profile({"--jit", "--filter", "Seldom", "java", option, "Seldom"});
  EXPECT_GT(sum(methods("app")) / summary()["program_joules"].number(), before + 0.3);
}

TEST_P(InJavaOnce, AdviceFitsAJvmThatWasStartedOrAttachedTo) {
  profile({"java", "com.example.Hot", "0.5"});
  EXPECT_THAT(outcome.err, ContainsRegex("cut short[^\n]*--jit.*without a name[^\n]*--jit"));
  EXPECT_THAT(outcome.err, Not(HasSubstr("-fasynchronous")));

  const Process server({"java", "-XX:+PreserveFramePointer", "com.example.Hot", "60"}, "", machine.root());
  ASSERT_TRUE(server.wait_for_output("running"));
  const std::string pid = std::to_string(server.pid());
  to_remove = {"/tmp/perf-" + pid + ".map", "/tmp/.java_pid" + pid};
  profile({"--pid", pid, "--duration", "0.4"});
  ASSERT_THAT(outcome.err, HasSubstr("`jcmd " + pid + " Compiler.perfmap` once"));
  ASSERT_TRUE(works({"jcmd", pid, "Compiler.perfmap"}));
  std::filesystem::remove(to_remove.front());
  profile({"--jit", "--pid", pid, "--duration", "0.6"});
  EXPECT_GT(share_of(hot), 0.6);
}

}  // namespace
}  // namespace test
