// Rust, Fortran, Go and OpenMP, as their own compilers build them.
#include <unistd.h>

#include <set>

#include "process/proc.hpp"
#include "tool/languages/fixture.hpp"

namespace test {
namespace {

INSTANTIATE_TEST_SUITE_P(By, InLanguage, testing::Values("perf", "signal"),
                         [](const auto& entry) { return entry.param; });
INSTANTIATE_TEST_SUITE_P(By, InLanguageOnce, testing::Values("perf"),
                         [](const auto& entry) { return entry.param; });

TEST_P(InLanguage, RustHasItsNamesInBothManglings) {
  REQUIRE_RUNTIME(works({"rustc", "--version"}), "rustc");
  shell(is_fallback() ? R"(rustc -O -g -C symbol-mangling-version=v0 "$0")" : R"(rustc -O "$0")",
        {source("hot.rs")});
  profile({"./hot"});
  expect_a_good_profile("hot::solver::hot", "hot::via_library", "alloc::");
  EXPECT_GT(sum(methods("app"), "> as core::fmt::Display>::fmt"), 0);
  const Json filtered =
      Json::parse(run_joules({"report", folder(), "--filter", "hot::Tag", "--export-json", "-"}).out);
  EXPECT_THAT(filtered["functions"]["app"].at(0)["name"].string(), testing::StartsWith("<hot::Tag<"));
}

TEST_P(InLanguageOnce, TwoBuildsOfOneRustSourceDifferByNoise) {
  REQUIRE_RUNTIME(works({"rustc", "--version"}), "rustc");
  shell(
      R"(for build in a b; do mkdir $build; rustc -O -C metadata=$build "$0" -o $build/hot; nm $build/hot | grep -o '\S*solver.*' >$build/symbol; done
           ! cmp -s a/symbol b/symbol)",
      {source("hot.rs")});
  profile({"a/hot"});
  std::filesystem::rename(folder(), path("before"));
  profile({"b/hot"});
  const Json rows =
      Json::parse(run_joules({"report", folder(), "--against", path("before"), "--export-json", "-"})
                      .out)["functions"]["app"];
  EXPECT_GT(rows.named("hot::solver::hot")["before_joules"].number(), 0);
  for (std::size_t row = 0; row < rows.size(); ++row)
    EXPECT_EQ(rows.at(row)["verdict"].string(), "noise") << rows.at(row)["name"].string();
}

TEST_P(InLanguage, FortransModulesBelongToTheApplication) {
  REQUIRE_RUNTIME(works({"gfortran", "--version"}), "gfortran");
  shell(R"(gfortran -O2 -fno-inline $1 "$0" -o hot)", {source("hot.f90"), is_fallback() ? "-g" : ""});
  profile({"./hot"});
  expect_a_good_profile("solver::hot", "via_library", "gfortran");
  EXPECT_GT(share_of("via_library"), 0);
  EXPECT_GT(sum(call_trees("app"), is_fallback() ? "heat;solver::hot" : "MAIN__;solver::hot"), 0);
}

TEST_P(InLanguage, GoHasItsNamesLinesAndWholeStacksAlsoWhenStripped) {
  for (const std::string& go : std::set{std::string("go"), runtime("go")}) {
    REQUIRE_RUNTIME(works({go, "version"}), "go");
    // Only the C library's threads take the signal sampler.
    shell(
        R"(HOME=$PWD GOCACHE=$PWD/cache GOTOOLCHAIN=local CC=cc CGO_ENABLED=$2 "$1" build -o hot -ldflags="-s -w $3" "$0")",
        {source("hot.go"), go, is_fallback() ? "1" : "0", is_fallback() ? "-linkmode=external" : ""});
    profile({"./hot"});
    expect_a_good_profile("main.hot", "main.main;main.(*client).viaLibrary", "runtime.");
    EXPECT_GT(sum(call_trees(), "runtime.goexit;runtime.main;main.main;main.hot"), 0);
    EXPECT_THAT(run_joules({"report", folder(), "--by", "line"}).out, HasSubstr("state = state*"));
  }
  if (is_fallback()) return;
  EXPECT_THAT(Process(command({"--sampler", "signal", "./hot"}), "", machine.root()).wait().err,
              HasSubstr("-linkmode=external"));
}

TEST_P(InLanguage, OpenMpsRegionsHaveTheirFunctionAndLineAndSpinningHasARow) {
  const std::string region = "heat::step(long)::{OpenMP region at line 12}";
  const std::string spinning = "[OpenMP spinning at a barrier or lock]";
  if (joules::process::read_allowed_cpus(::getpid()).size() < 2)
    GTEST_SKIP() << "a thread spins only if it has a CPU of its own";
  for (const std::string compiler : {"g++", "clang++"}) {
    REQUIRE_RUNTIME(works({compiler, "-O2", "-g", "-fopenmp", source("regions.cpp"), "-o", path("regions")}),
                    compiler + " with OpenMP");
    profile({"env", "OMP_WAIT_POLICY=active", "OMP_PROC_BIND=true", "./regions"});
    expect_a_good_profile(region, "main", compiler == "g++" ? "GOMP_parallel" : "__kmpc_fork_call");
    // The worker's stack has no caller in the application.
    EXPECT_GT(call_trees("app")[region], 0.15 * summary()["program_joules"].number());
    EXPECT_NEAR(share_of(spinning), 0.2, 0.1) << compiler;
    EXPECT_THAT(outcome.err, HasSubstr("OMP_WAIT_POLICY=passive"));
    if (is_fallback()) continue;
    profile({"env", "OMP_WAIT_POLICY=passive", "./regions"});
    EXPECT_LT(share_of(spinning), 0.05) << compiler;
  }
}

}  // namespace
}  // namespace test
