// A meter's life cycle, its output, and what it must not do to the program.
#include <sys/stat.h>
#include <sys/wait.h>

#include <clocale>
#include <cmath>
#include <csignal>
#include <filesystem>
#include <sstream>

#include "joules/region.hpp"
#include "sim/workload.hpp"
#include "support/json.hpp"
#include "support/process.hpp"
#include "support/support.hpp"

extern "C" const char* first_failure_through_c(const char* json_path, void (*work)(void*), void* work_data,
                                               double* joules);

namespace test {
namespace {

class Meter : public OnSimulatedMachine {
 protected:
  sim::Counter& package = machine.add_package(0, {.watts = 20});
};

std::ptrdiff_t count_entries(const char* folder) {
  return std::distance(std::filesystem::directory_iterator(folder), {});
}

TEST_F(Meter, FollowsTheWattsThatAWorkloadDeclares) {
  package.set_watts(0);
  const auto m = joules::measure([&] {
    machine.start();
    sim::Workload().burn(35, 0.1);
    machine.pause();
  });
  EXPECT_NEAR(m.joules(), 3.5, 3.5 * 0.005);
  EXPECT_DOUBLE_EQ(m.watts(), m.joules() / m.seconds());
}

TEST_F(Meter, ManyThreadsShareMetersAndMakeTheirOwn) {
  machine.add_gpu(100);
  joules::Meter whole;
  joules::Meter shared;
  whole.start();
  machine.start();
  {
    std::vector<std::jthread> threads(8);
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] {
        for (int round = 0; round < 200; ++round) {
          shared.start();
          EXPECT_FALSE(joules::measure([] {}).joules() < 0);
          shared.stop();
          EXPECT_GE(shared.result().seconds(), 0);
        }
      });
    }
  }
  sleep_seconds(0.01);
  machine.pause();
  whole.stop();
  EXPECT_NEAR(domain(whole.result(), "package-0").joules(), package.true_joules(), exactly);
}

TEST_F(Meter, AForkedChildMeasuresThroughWrapsWhileOtherThreadsHoldLocks) {
  sim::Machine own;
  own.add_package(0, {.watts = 20, .range_joules = 12});
  joules::Meter inherited;
  inherited.start();
  own.start();
  const std::jthread busy([](const std::stop_token& stop) {
    for (joules::Meter meter; !stop.stop_requested(); meter.stop()) meter.start();
  });
  sleep_seconds(0.05);
  std::vector<pid_t> children;
  for (int count = 0; count < 10; ++count) {
    children.push_back(::fork());
    if (children.back() != 0) continue;
    ::alarm(30);
    avoid_the_parents_stacks();
    const auto m = joules::measure([] { sleep_seconds(1.5); });
    ::_exit(std::abs(m.watts() - 20) < 3 && inherited.result().joules() >= m.joules() ? 0 : 1);
  }
  for (const pid_t child : children) {
    int status = -1;
    ::waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
  }
}

TEST_F(Meter, ItLeaksNoDescriptorOrThreadAndPrintsNothing) {
  joules::measure([] {});
  sleep_seconds(0.5);
  const auto descriptors = count_entries("/proc/self/fd");
  const auto threads = count_entries("/proc/self/task");
  testing::internal::CaptureStdout();
  testing::internal::CaptureStderr();
  for (int round = 0; round < 1000; ++round) joules::measure([] {});
  EXPECT_EQ(testing::internal::GetCapturedStdout() + testing::internal::GetCapturedStderr(), "");
  EXPECT_EQ(count_entries("/proc/self/fd"), descriptors);
  for (int waits = 0; waits < 100 && count_entries("/proc/self/task") > threads; ++waits) sleep_seconds(0.05);
  EXPECT_LE(count_entries("/proc/self/task"), threads);
  EXPECT_THAT(run({"ls", "-l", "/proc/self/fd"}).out, Not(HasSubstr("energy_uj")));
}

TEST_F(Meter, ADaemonThatClosesAllDescriptorsStillMeasuresAndKeepsItsFiles) {
  const std::string own_file = machine.write("number", "5\n");
  // The child comes first, since a sanitizer cannot follow the fork of a process with threads.
  const pid_t child = ::fork();
  if (child == 0) {
    while (!exists(path("running"))) sleep_seconds(0.001);
    joules::measure([] {});
    for (int descriptor = 3; descriptor < 64; ++descriptor) ::close(descriptor);
    for (int descriptor = 3; descriptor < 64; ++descriptor) ::open(own_file.c_str(), O_RDONLY);
    bool is_right = std::abs(joules::measure([] { sleep_seconds(0.3); }).watts() - 20) < 5;
    for (int descriptor = 3; descriptor < 64; ++descriptor) is_right &= ::lseek(descriptor, 0, SEEK_END) == 2;
    ::_exit(is_right ? 0 : 1);
  }
  machine.start();
  machine.write("running", "");
  int status = -1;
  ::waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

TEST_F(Meter, ThePollerTakesNoSignal) {
  const joules::Meter meter;
  sigset_t user_signal;
  sigemptyset(&user_signal);
  sigaddset(&user_signal, SIGUSR1);
  ::pthread_sigmask(SIG_BLOCK, &user_signal, nullptr);
  ::kill(::getpid(), SIGUSR1);  // ends the process if any thread leaves it unblocked
  sleep_seconds(0.05);
  int received = 0;
  ::sigwait(&user_signal, &received);
  EXPECT_EQ(received, SIGUSR1);
}

TEST_F(Meter, FilesHoldTheSameNumbersInAnyLocale) {
  struct DecimalComma : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\3"; }
  };
  const auto m = measure_for(machine, 0.02);
  const auto all_output = [&] {
    std::ostringstream table;
    table << m;
    m.save(path("m.json"));
    m.save(path("m.CSV"));
    return table.str() + read_text(path("m.json")) + read_text(path("m.CSV"));
  };
  const std::string in_c_locale = all_output();
  std::locale::global(std::locale(std::locale::classic(), new DecimalComma));
  // The C library's locale too, where the machine can build one.
  if (run({"localedef", "-i", "de_DE", "-f", "UTF-8", path("de_DE.UTF-8")}).status == 0) {
    machine.set_variable("LOCPATH", machine.root());
    EXPECT_NE(std::setlocale(LC_NUMERIC, "de_DE.UTF-8"), nullptr);
  }
  EXPECT_EQ(all_output(), in_c_locale);
  std::locale::global(std::locale::classic());
  EXPECT_EQ(Json::load(path("m.json"))["joules"].number(), m.joules());
  EXPECT_THAT(
      m.to_csv(),
      testing::StartsWith("domain,kind,joules,seconds,watts,quality,source,in_total\npackage-0,package,"));
}

TEST_F(Meter, APathThatCannotBeWrittenIsAnErrorWithAFix) {
  const joules::Measurement m;
  EXPECT_THAT(error_of([&] { m.save(path("missing/m.json")); }), HasSubstr("create its folder"));
  EXPECT_THAT(error_of([&] { m.save(path("m.txt")); }), HasSubstr(".json or .csv"));
  std::filesystem::create_symlink("/dev/full", path("full.csv"));
  EXPECT_THAT(error_of([&] { m.save(path("full.csv")); }), HasSubstr("No space left"));
}

TEST_F(Meter, TheCInterfaceWorksFromC) {
  double joules = 0;
  const auto work = [](void* simulated) { static_cast<sim::Machine*>(simulated)->run_for(0.02); };
  EXPECT_STREQ(first_failure_through_c(path("c.json").c_str(), work, &machine, &joules), nullptr);
  EXPECT_NEAR(joules, package.true_joules(), exactly);
  EXPECT_EQ(Json::load(path("c.json"))["joules"].number(), joules);
}

// True if the program's pipes, which took the numbers of all descriptors, still hold their bytes.
bool keeps_its_pipes(const std::function<void()>& before_closing, const std::function<void()>& afterwards) {
  constexpr int descriptor_limit = 64;
  before_closing();
  for (int descriptor = 3; descriptor < descriptor_limit; ++descriptor) ::close(descriptor);
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_NONBLOCK) != 0 || ::write(ends[1], "77\n", 3) != 3) return false;
  const int writer = ::fcntl(ends[1], F_DUPFD, descriptor_limit);
  for (int descriptor = ends[1]; descriptor < descriptor_limit; ++descriptor) ::dup2(ends[0], descriptor);
  afterwards();
  std::array<char, 8> bytes{};
  bool is_kept = writer >= 0 && ::read(ends[0], bytes.data(), bytes.size()) == 3;
  for (int descriptor = 3; descriptor < descriptor_limit; ++descriptor)
    is_kept &= ::fcntl(descriptor, F_GETFD) == 0;
  return is_kept;
}

class ClosedDescriptors : public OnSimulatedMachine {
 protected:
  void SetUp() override {
    ASSERT_EQ(::mkfifo(path("fifo").c_str(), 0600), 0);
    machine.set_variable("JOULES_POWER_FILE", path("fifo"));
    writer_ = ::open(path("fifo").c_str(), O_RDWR);
    ASSERT_EQ(::write(writer_, "40\n", 3), 3);
  }
  void TearDown() override { ::close(writer_); }

  static void expect_in_child(const std::function<bool()>& holds) {
    const pid_t child = ::fork();
    ASSERT_GE(child, 0);
    if (child == 0) ::_exit(holds() ? 0 : 1);
    int status = -1;
    ::waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
  }

 private:
  int writer_ = -1;
};

TEST_F(ClosedDescriptors, RegionsNeverReadTheProgramsOwn) {
  expect_in_child([] {
    std::optional<joules::Region> region;
    std::string table;
    const bool is_kept = keeps_its_pipes([&] { region.emplace("serve"); },
                                         [&] {
                                           sleep_seconds(0.5);
                                           table = joules::regions().to_json();
                                         });
    return is_kept && table.find("the program closed the descriptors") != std::string::npos;
  });
}

TEST_F(ClosedDescriptors, AMeterNeverReadsOrClosesTheProgramsOwn) {
  expect_in_child([&] {
    std::optional<joules::Meter> meter;
    Quality quality = Quality::measured;
    const bool is_kept = keeps_its_pipes([&] { meter.emplace().start(); },
                                         [&] {
                                           meter->stop();
                                           quality = meter->result().quality();
                                           meter.reset();
                                           // Other settings replace the sensors, which their poller lets go
                                           // of at its next waking.
                                           machine.set_variable("JOULES_POWER_FILE", std::nullopt);
                                           joules::measure([] { sleep_seconds(0.5); });
                                         });
    return is_kept && quality == Quality::unavailable;
  });
}

}  // namespace
}  // namespace test
