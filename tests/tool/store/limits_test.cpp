// The limits of docs/reference/formats.md, with the tool under a cap on memory and CPU time.
#include <filesystem>

#include "domain/measurement.hpp"
#include "store/profile_log.hpp"
#include "support/process.hpp"
#include "support/support.hpp"

namespace test {
namespace {

std::string repeated(const std::string& piece, std::size_t times) {
  std::string text;
  text.reserve(piece.size() * times);
  while (times-- > 0) text += piece;
  return text;
}

class Limits : public OnSimulatedMachine {
 protected:
  static Outcome capped(const Arguments& arguments) {
#ifdef HAS_ADDRESS_SANITIZER
    const char* script = R"(exec "$@")";
#else
    const char* script = R"(ulimit -v 600000 && ulimit -t 60 && exec "$@")";
#endif
    return run(Arguments{"sh", "-c", script, "sh", program("joules")} + arguments);
  }
  static std::string refusal(const Arguments& arguments) {
    const Outcome outcome = capped(arguments);
    EXPECT_EQ(outcome.status, 125) << outcome.err;
    EXPECT_LT(outcome.err.size(), 2000U);
    return outcome.err;
  }
  Arguments comparing(const std::string& content) const {
    return {"compare", "--from", machine.write("runs", content), path("runs")};
  }
  std::string sparse(const std::string& name, const std::string& start, std::uintmax_t bytes) const {
    std::filesystem::resize_file(machine.write(name, start), bytes);
    return path(name);
  }
  std::string joularjx(const std::string& rows) const {
    machine.write("jvm/all/total/methods/energy.csv", rows);
    return path("jvm");
  }

  // One stack, in one window.
  std::string planted(std::size_t depth, double joules, std::int64_t end_ns,
                      const std::string& name = "f") const {
    namespace profile = joules::profile;
    profile::Recording made{.profile = profile::Profile{{"perf", 1'000'000}, profile::Attribution::time}};
    made.run.measurement = joules::detail::Access::make({{.name = "package-0",
                                                          .kind = Kind::package,
                                                          .joules = joules,
                                                          .quality = Quality::measured,
                                                          .in_total = true}},
                                                        1, {}, {});
    const std::uint32_t function = made.profile->calls.add_function({.name = name, .is_application = true});
    std::uint32_t stack = profile::Trie::root;
    while (depth-- > 0) stack = made.profile->calls.add_frame(stack, function, false);
    const double seconds = static_cast<double>(end_ns) * 1e-9;
    joules::store::ProfileLogWriter log(path("profile.joules"));
    log.add(made, {.end_ns = end_ns,
                   .joules = joules,
                   .activities = {{0, 1, made.profile->calls.add_site({stack})}},
                   .running_seconds = seconds});
    log.finish(made, false);
    return path("profile.joules");
  }
};

TEST_F(Limits, AComparisonTooLargeToOpenAgainIsRefusedBeforeItRuns) {
  EXPECT_THAT(refusal({"compare", "-r", "50001", "true", "true"}), HasSubstr("limit of 100000 runs"));
}

TEST_F(Limits, AFileThatIsTooLargeIsNotRead) {
  constexpr std::uintmax_t huge = std::uintmax_t{3} << 30U;
  EXPECT_THAT(refusal({"report", sparse("run.json", "{", huge)}), HasSubstr("limit of 256 MiB"));
  EXPECT_THAT(refusal({"compare", "--from", path("run.json"), path("run.json")}),
              HasSubstr("limit of 256 MiB"));
  EXPECT_THAT(refusal({"profile", "--config", "/dev/zero", "true"}), HasSubstr("limit of 1 MiB"));
  sparse("jvm/all/total/methods/energy.csv", "", huge);
  EXPECT_THAT(refusal({"report", path("jvm")}), HasSubstr("limit of 1024 MiB"));
  EXPECT_THAT(capped({"run", "sh", "-c", "truncate -s 3G \"$JOULES_WORK\""}).err,
              HasSubstr("limit of 16 MiB"));
  machine.set_variable("JOULES_CALIBRATION", path("run.json"));
  EXPECT_THAT(capped({"run", "true"}).err, HasSubstr("limit of 1 MiB"));
}

TEST_F(Limits, JsonIsSizedUpBeforeItIsParsed) {
  const std::string one_run = R"({"seconds": 1, "domains": []})";
  EXPECT_THAT(refusal({"report", machine.write("a.json", "{\"a\":" + repeated("[[[[[[[[[[", 3'000'000))}),
              HasSubstr("limit of 64 levels"));
  EXPECT_THAT(refusal(comparing("{\"a\":[" + repeated("{},", 5'000'001))),
              HasSubstr("limit of 10000000 values"));
  EXPECT_THAT(refusal(comparing("{\"results\":[{\"runs\":[" + repeated("0,", 100'000) + "0]}]}")),
              HasSubstr("limit of 100000 runs"));
  EXPECT_THAT(refusal(comparing("{\"results\":[" + repeated("{\"runs\":[" + one_run + "]},", 1001) + "0]}")),
              HasSubstr("limit of 1000 results"));
  EXPECT_THAT(refusal(comparing(R"({"seconds": 1, "domains": [)" + repeated("0,", 512) + "0]}")),
              HasSubstr("limit of 512 domains"));
  EXPECT_THAT(refusal(comparing(R"({"seconds": 1e31, "domains": []})")), HasSubstr("limit of 1e30"));
  const std::string brackets_in_text =
      R"({"command": "\")" + std::string(100, '[') + R"(", "seconds": 1, "domains": []})";
  EXPECT_EQ(capped({"report", machine.write("a.json", brackets_in_text)}).status, 0);
}

TEST_F(Limits, ATableIsRefusedAtItsFirstRowTooMany) {
  EXPECT_THAT(refusal(comparing("Time,package-0\n" + repeated("1,2\n", 5'000'000))),
              HasSubstr("line 100001: it has more than the limit of 100000 rows"));
  EXPECT_THAT(refusal(comparing("Time,package-0\n" + repeated("1,", 10'000'000))),
              HasSubstr("limit of 512 columns"));
  EXPECT_THAT(refusal(comparing("Time,package-0\n" + repeated("1,2" + std::string(500, ',') + "\n", 4000))),
              HasSubstr("limit of 2000000 cells"));
  EXPECT_THAT(refusal(comparing(repeated("a\n", 10'000) + "Time,package-0\n1,2\n")),
              HasSubstr("has no header"));
  EXPECT_THAT(refusal(comparing("Time,package-0\n1,1e31\n")),
              HasSubstr("line 2: '1e31' is beyond the limit"));
  EXPECT_THAT(refusal({"report", joularjx(repeated("f,1\n", 2'000'001))}),
              HasSubstr("limit of 2000000 rows"));
}

TEST_F(Limits, ASheetsEmptyColumnsAndRowsDoNotCount) {
  const std::string padding = std::string(16'382, ',') + "\r\n";
  const Outcome outcome = capped(comparing("Time,package-0" + padding + repeated("1,2000000" + padding, 3) +
                                           repeated(",\r\n", 1'048'572)));
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr("2.000 ± 0.000 J"));
}

TEST_F(Limits, AStackOpensUpToItsDepth) {
  const Arguments exports = {"--tree", "-o", path("a.html"), "-o", path("a.svg"), "-o", path("a.pb.gz")};
  EXPECT_EQ(capped(Arguments{"report", planted(16'384, 1, 1'000'000'000)} + exports).status, 0);
  EXPECT_THAT(refusal({"report", planted(16'385, 1, 1'000'000'000)}), HasSubstr("limit of 16384 frames"));
  EXPECT_THAT(refusal({"report", joularjx(repeated("f;", 16'384) + "f,1\n")}),
              HasSubstr("limit of 16384 frames"));
}

TEST_F(Limits, ASmallProfileCannotAskForEndlessOutput) {
  constexpr std::int64_t year_ns = 31'536'000'000'000'000;
  EXPECT_THAT(refusal({"report", planted(1, 1, 4 * year_ns)}), HasSubstr("limit of three years"));
  EXPECT_THAT(refusal({"report", planted(1, 1, 3 * year_ns), "--export-joularjx", path("out")}),
              HasSubstr("limit of 20 million rows"));
  EXPECT_THAT(refusal({"report", planted(1, 1e13, 1'000'000'000), "--tree"}), HasSubstr("limit of 4e12 J"));
}

// A reader that took quadratic time would need minutes for each.
TEST_F(Limits, RepetitionTakesLinearTime) {
  EXPECT_EQ(capped({"report", planted(1, 1, 1'000'000'000, std::string(3'000'000, '<'))}).status, 0);
  EXPECT_EQ(capped({"report", planted(1, 1, 1'000'000'000, repeated("__cxx11::", 1'000'000))}).status, 0);
  EXPECT_EQ(capped(comparing(repeated("\xEF\xBB\xBF", 3'000'000) + "Time,package-0\n1,2\n")).status, 0);
  EXPECT_THAT(refusal(comparing("Time,package-0\n1,2" + repeated("\xC2\xA0", 3'000'000) + "x\n")),
              HasSubstr("is not a number"));
  EXPECT_THAT(refusal({"profile", "--config",
                       machine.write("a", "logger-level=" + repeated("\\\\\\\n", 260'000)), "true"}),
              HasSubstr("line 1"));
}

}  // namespace
}  // namespace test
