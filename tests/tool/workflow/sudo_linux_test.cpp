// What sudo leaves behind is root and two variables, so these tests need only root. Without it they skip.
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

#include "support/json.hpp"
#include "support/process.hpp"
#include "support/support.hpp"

namespace test {
namespace {

namespace fs = std::filesystem;

constexpr uid_t caller = 65534;
constexpr uid_t stranger = 4242;

class Sudo : public OnSimulatedMachine {
 protected:
  void SetUp() override {
    fs::create_directory(home);
    if (::geteuid() != 0 || ::chown(home.c_str(), caller, caller) != 0) GTEST_SKIP() << "needs root";
    fs::permissions(machine.root(), fs::perms::others_exec, fs::perm_options::add);
    fs::create_directory(path("system"));
    machine.add_package(0, {.watts = 20});
    machine.start();
  }
  static Outcome sudo_joules(const Arguments& arguments) {
    return run(Arguments{"env", "SUDO_UID=65534", "SUDO_GID=65534", program("joules")} + arguments);
  }
  static uid_t owner_of(const std::string& file) {
    struct stat info{};
    EXPECT_EQ(::lstat(file.c_str(), &info), 0) << file;
    return info.st_uid;
  }
  std::string plant(const std::string& name, const std::string& target, uid_t owner) const {
    std::string link = home + "/" + name;
    fs::create_symlink(target, link);
    EXPECT_EQ(::lchown(link.c_str(), owner, owner), 0);
    return link;
  }

  const std::string home = path("home");
  const std::string precious = machine.write("precious", "root's own");
};

TEST_F(Sudo, EveryResultBelongsToTheCaller) {
  ASSERT_EQ(sudo_joules({"run", "-o", home + "/a/b", "--export-json", home + "/run.json", "--timeline",
                         home + "/power.csv", "true"})
                .status,
            0);
  ASSERT_EQ(sudo_joules({"profile", "-o", home + "/profiles", program("sim-burn"), "30", "0.2"}).status, 0);
  int count = 0;
  for (const auto& entry : fs::recursive_directory_iterator(home)) {
    EXPECT_EQ(owner_of(entry.path()), caller) << entry.path();
    ++count;
  }
  EXPECT_GT(count, 20);
}

TEST_F(Sudo, AFileThatIsReplacedAndTheFolderOfTheMachinesCalibrationStayRoots) {
  ASSERT_EQ(sudo_joules({"run", "--export-json", precious, "true"}).status, 0);
  EXPECT_EQ(owner_of(precious), 0);
  const Process calibrate({"env", "SUDO_UID=65534", program("joules"), "calibrate"});
  for (int waits = 0; waits < 2000 && !exists(path("etc/joules")); ++waits) sleep_seconds(0.01);
  sleep_seconds(0.1);
  EXPECT_EQ(owner_of(path("etc/joules")), 0);
}

// This is refused only where fs.protected_regular is set, as it is on Debian and Ubuntu.
TEST_F(Sudo, TheCallersFileInAStickyFolderIsWrittenAgain) {
  fs::permissions(path("system"), fs::perms::all | fs::perms::sticky_bit);
  const std::string timeline = machine.write("system/power.csv", "old");
  ASSERT_EQ(::chown(timeline.c_str(), caller, caller), 0);
  EXPECT_EQ(sudo_joules({"run", "--timeline", timeline, "true"}).status, 0);
  EXPECT_THAT(read_text(timeline), testing::StartsWith("start_seconds"));
  EXPECT_EQ(owner_of(timeline), caller);
}

TEST_F(Sudo, TheCommandCanRunAsTheCallerAndStillReportItsWork) {
  EXPECT_EQ(sudo_joules({"run", "id", "-u"}).out, "0\n");
  const std::string script = R"(id -u; id -G; echo "$USER"; echo 7 >"$JOULES_WORK")";
  const Outcome outcome =
      sudo_joules({"run", "--as-caller", "--export-json", home + "/run.json", "sh", "-c", script});
  EXPECT_EQ(outcome.out, "65534\n65534\nnobody\n");
  EXPECT_EQ(Json::load(home + "/run.json")["work"].number(), 7);
  EXPECT_EQ(sudo_joules({"compare", "--as-caller", "-r", "2", "--setup", "touch " + home + "/made",
                         "test $(id -u) = 65534", "true"})
                .status,
            0);
  EXPECT_EQ(owner_of(home + "/made"), caller);
  const Outcome profiled = sudo_joules({"profile", "--as-caller", "-o", home, "id", "-u"});
  EXPECT_TRUE(profiled.out == "65534\n" || profiled.err.find("leave out sudo") != std::string::npos)
      << profiled.err;
  EXPECT_THAT(run({"env", "-u", "SUDO_UID", program("joules"), "run", "--as-caller", "true"}).err,
              HasSubstr("sudo names no other user"));
}

TEST_F(Sudo, NoOutputFollowsAPlantedLink) {
  const std::string to_folder = plant("folder", path("system"), caller);
  for (const Arguments& flags : std::vector<Arguments>{{"--export-json", plant("a", precious, caller)},
                                                       {"--export-csv", plant("b", precious, 0)},
                                                       {"--timeline", plant("c", precious, stranger)},
                                                       {"--timeline", plant("d", path("system/new"), caller)},
                                                       {"--export-json", to_folder + "/new"},
                                                       {"-o", to_folder},
                                                       {"-o", to_folder + "/deeper/"}}) {
    const Outcome outcome = sudo_joules(Arguments{"run"} + flags + Arguments{"true"});
    EXPECT_EQ(outcome.status, 125) << flags.back();
    EXPECT_THAT(outcome.err, HasSubstr("symbolic link"));
  }
  EXPECT_EQ(run_joules({"run", "--export-json", home + "/c", "true"}).status, 125);
  EXPECT_EQ(read_text(precious), "root's own");
  EXPECT_TRUE(fs::is_empty(path("system")));
}

TEST_F(Sudo, NorOneThatTheCommandPlantsMeanwhile) {
  const std::string script = R"(cd "$0"; ln -s "$1" run.json; mv out gone; ln -s "$2" out)";
  const Outcome outcome =
      sudo_joules({"run", "--as-caller", "-o", home + "/out", "--export-json", home + "/run.json", "sh", "-c",
                   script, home, precious, path("system")});
  EXPECT_THAT(outcome.err, HasSubstr("symbolic link"));
  EXPECT_EQ(read_text(precious), "root's own");
  EXPECT_TRUE(fs::is_empty(path("system")));
}

TEST_F(Sudo, TheCallersLinkToTheirOwnFolderIsFollowed) {
  EXPECT_EQ(sudo_joules({"run", "--export-json", plant("here", home, caller) + "/run.json", "true"}).status,
            0);
  EXPECT_EQ(owner_of(home + "/run.json"), caller);
}

// Differing real and effective ids are what a set-user-id program starts with.
TEST_F(Sudo, APrivilegedProgramIgnoresThePathsInItsEnvironment) {
  const Arguments variables = {"env", "JOULES_REGIONS=" + path("system/regions.csv"),
                               "JOULES_INNER=" + path("system")};
  const Arguments snippet = {program("sim-snippet"), "nested", "1", "1"};
  EXPECT_EQ(run(variables + Arguments{"setpriv", "--ruid=65534"} + snippet).status, 0);
  EXPECT_TRUE(fs::is_empty(path("system")));
  EXPECT_EQ(run(variables + snippet).status, 0);
  EXPECT_FALSE(fs::is_empty(path("system")));
}

}  // namespace
}  // namespace test
