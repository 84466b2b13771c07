#pragma once

#include "tool/record/fixture.hpp"

/// CI installs every runtime, so there a missing one is a failure.
#define REQUIRE_RUNTIME(is_there, name)                                                        \
  do {                                                                                         \
    if (is_there) break;                                                                       \
    if (std::getenv("JOULES_REQUIRE_RUNTIMES") != nullptr) FAIL() << "there is no " << (name); \
    GTEST_SKIP() << "there is no " << (name) << "; see scripts/setup-runtimes";                \
  } while (false)

namespace test {

inline std::string source(const std::string& name) { return PROGRAMS_DIR "/" + name; }

/// The one that scripts/setup-runtimes has put in a folder of that name, or else the one on the path.
inline std::string runtime(const std::string& name, const std::string& below = "bin") {
  const std::string installed = RUNTIMES_DIR "/" + name + "/" + below + "/" + name;
  return std::filesystem::exists(installed) ? installed : name;
}

inline bool works(const Arguments& command) { return run(Arguments{"env"} + command).status == 0; }

/// Under each sampler.
class InLanguage : public Sampled {
 protected:
  void TearDown() override {
    for (const std::string& file : to_remove) std::filesystem::remove(file);
  }

  double share_of(const std::string& name, const std::string& view = "app") const {
    const Rows rows = methods(view);
    return rows.contains(name) ? rows.at(name) / summary()["program_joules"].number() : 0;
  }

  /// The hot function has most of the energy, and a runtime's library gives its own to the function that
  /// called it.
  void expect_a_good_profile(const std::string& hot, const std::string& caller_of_library,
                             const std::string& library) const {
    const Json samples = summary()["samples"];
    const std::string rows = testing::PrintToString(methods("app"));
    EXPECT_GE(share_of(hot), 0.6) << rows << outcome.err;
    EXPECT_LE(samples["truncated"].number(), 0.05 * samples["total"].number());
    EXPECT_GT(sum(call_trees("app"), caller_of_library), 0) << rows;
    EXPECT_GT(sum(call_trees("all"), library), 0);
    EXPECT_EQ(sum(call_trees("app"), library), 0) << rows;
    EXPECT_THAT(outcome.err, Not(testing::AnyOf(HasSubstr("-fasynchronous"), HasSubstr("without a name"))));
    std::printf("%s: %.0f %% in app, %.1f %% whole stacks\n", hot.c_str(), 100 * share_of(hot),
                100 - 100 * samples["truncated"].number() / samples["total"].number());
  }

  /// Those of the profile's processes that are still in /tmp, or in the folder in which they ran.
  std::vector<std::string> leftovers() {
    std::vector<std::string> files;
    const Json processes = summary()["processes"];
    for (std::size_t index = 0; index < processes.size(); ++index) {
      const std::string pid = std::to_string(static_cast<int>(processes.at(index)["pid"].number()));
      for (const std::string& file : {"/tmp/perf-" + pid + ".map", "/tmp/.java_pid" + pid}) {
        if (exists(file)) files.push_back(file);
      }
    }
    for (const auto& entry : std::filesystem::directory_iterator(machine.root())) {
      if (entry.path().extension() == ".log") files.push_back(entry.path());
    }
    to_remove.insert(to_remove.end(), files.begin(), files.end());
    return files;
  }

  std::vector<std::string> to_remove;
};

/// For what no sampler changes.
class InLanguageOnce : public InLanguage {};

}  // namespace test
