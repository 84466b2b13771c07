// What profiling costs, beside perf, gperftools and samply in the same run: profile-cost [ROUNDS]
#include <sys/resource.h>

#include <cmath>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "sim/machine.hpp"
#include "sim/wide_programs.hpp"
#include "sim/workload.hpp"
#include "support/process.hpp"
#include "text/units.hpp"
#include "verdict.hpp"

namespace {

using bench::median;
using bench::verdict;
using test::Arguments;
using test::operator+;

constexpr double target_slowdown = 0.02;
constexpr double target_cpu_share = 0.02;
constexpr double target_sample_microseconds = 5;
constexpr double run_seconds = 5;
constexpr double target_report_speedup = 3;
constexpr double target_mib = 150;
constexpr double flat_memory_ratio = 1.1;

struct Tool {
  std::string name;
  /// In front of the timer, and between the timer and the program.
  Arguments outside;
  Arguments inside;
  /// Turns its recording into stacks with names.
  Arguments report;
  std::vector<double> slowdown, gaps, cpu_share, report_seconds;
};

double children_cpu_seconds() {
  rusage usage{};
  ::getrusage(RUSAGE_CHILDREN, &usage);
  return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1e-6;
}

std::istringstream output_of(const Arguments& command) {
  const test::Outcome outcome = test::run(command);
  if (outcome.status != 0)
    throw std::runtime_error(command.front() +
                             " failed; `scripts/setup bench` installs the other profilers\n" + outcome.err);
  return std::istringstream(outcome.out);
}

double first_number(const Arguments& command) {
  double number = 0;
  output_of(command) >> number;
  return number;
}

struct Cost {
  double seconds = 0;
  double cpu_share = 0;
  double report_seconds = 0;
};

Cost run_under(const Tool& tool, const std::string& load, int work_rounds) {
  const double cpu_before = children_cpu_seconds();
  double seconds = 0;
  double cpu_seconds = 0;
  double end_seconds = 0;
  output_of(tool.outside + Arguments{load, "time"} + tool.inside +
            Arguments{load, "work", std::to_string(work_rounds)}) >>
      seconds >> cpu_seconds >> end_seconds;
  if (!tool.report.empty()) output_of(tool.report);
  return {seconds, (children_cpu_seconds() - cpu_before - cpu_seconds) / cpu_seconds,
          static_cast<double>(sim::now_ns()) * 1e-9 - end_seconds};
}

void add_round(Tool& tool, const std::string& load, int work_rounds) {
  const double plain_seconds = first_number({load, "time", load, "work", std::to_string(work_rounds)});
  const Cost cost = run_under(tool, load, work_rounds);
  tool.report_seconds.push_back(cost.report_seconds);
  tool.cpu_share.push_back(cost.cpu_share);
  tool.slowdown.push_back(cost.seconds / plain_seconds - 1);
  for (int pair = 0; pair < 2; ++pair)
    tool.gaps.push_back(first_number(tool.outside + tool.inside + Arguments{load, "gaps"}) -
                        first_number({load, "gaps"}));
}

// Of the profiler's own process: wait4 would give the compiler's.
double peak_mib(const Arguments& command) {
  test::Process process(command);
  double peak_kib = 0;
  for (bool is_alive = true; is_alive; ::usleep(1000)) {
    is_alive = false;
    std::ifstream status("/proc/" + std::to_string(process.pid()) + "/status");
    for (std::string word; !is_alive && status >> word;) is_alive = word == "VmHWM:" && status >> peak_kib;
  }
  if (process.wait().status != 0) throw std::runtime_error("the profile of " + command.back() + " failed");
  return peak_kib / 1024;
}

bool show_time(int rounds, const Arguments& joules, const std::string& load, const std::string& scratch) {
  const std::string data = scratch + "/recording";
  std::vector<Tool> tools = {
      {"joules, perf, 503 Hz", joules + Arguments{"--"}},
      {"joules, perf, 5003 Hz", joules + Arguments{"-F", "5003", "--"}},
      {"joules, signal, 250 Hz", joules + Arguments{"--sampler", "signal", "--"}},
      {"perf record --call-graph dwarf, 503 Hz; perf script",
       {"perf", "record", "-q", "-F", "503", "--call-graph", "dwarf", "--no-bpf-event", "--no-buildid", "-o",
        data, "--"},
       {},
       {"perf", "script", "--inline", "-i", data}},
      {"gperftools, 250 Hz; pprof",
       {},
       {"env", "LD_PRELOAD=libprofiler.so.0", "CPUPROFILE=" + data, "CPUPROFILE_FREQUENCY=250"},
       {"google-pprof", "--collapsed", load, data}}};
  const Arguments samply = {"samply", "record", "--save-only", "--unstable-presymbolicate",
                            "-r",     "503",    "-o",          data + ".json.gz",
                            "--"};
  if (const test::Outcome trial = test::run(Arguments{"env"} + samply + Arguments{"true"});
      trial.status == 0) {
    tools.push_back({"samply, 503 Hz", samply});
  } else {
    std::printf("samply is left out:\n%s\n", trial.err.c_str());
  }
  const auto work_rounds =
      static_cast<int>(run_seconds * 200 / first_number({load, "time", load, "work", "200"}));
  for (int round = 0; round < rounds; ++round) {
    for (Tool& tool : tools) add_round(tool, load, work_rounds);
  }
  std::printf(
      "| Profiler | Whole run slower by | Interruptions take | Own CPU, report included | End to report "
      "|\n|---|---|---|---|---|\n");
  for (const Tool& tool : tools) {
    std::printf("| %s | %.1f %% | %.2f %% | %.2f %% | %.3f s |\n", tool.name.c_str(),
                100 * median(tool.slowdown), 100 * median(tool.gaps), 100 * median(tool.cpu_share),
                median(tool.report_seconds));
  }
  std::printf("\n");
  const Tool& ours = tools[0];
  bool met = verdict("at most 2 % slower, by interruptions", median(ours.gaps) <= target_slowdown);
  met &= verdict("at most 2 % slower, by whole runs", median(ours.slowdown) <= target_slowdown);
  met &= verdict("at most 2 % of a core for each busy thread", median(ours.cpu_share) <= target_cpu_share);
  const double sample_microseconds =
      1e6 * (median(tools[1].cpu_share) - median(ours.cpu_share)) / (5003 - 503);
  met &= verdict("at most 5 µs for each further sample, which takes " +
                     ::joules::text::seconds(1e-6 * sample_microseconds),
                 sample_microseconds <= target_sample_microseconds);
  const double long_share = run_under(ours, load, 10 * work_rounds).cpu_share;
  met &= verdict("the same in a run ten times as long, where it is " + ::joules::text::percent(long_share),
                 long_share <= target_cpu_share);
  return verdict("a report 3 times sooner than perf's",
                 target_report_speedup * median(ours.report_seconds) <= median(tools[3].report_seconds)) &&
         met;
}

// One unit of <regex>, linked 380 times under as many names. The samples pass through every copy.
bool show_large_program(const Arguments& joules, sim::Machine& machine) {
  machine.write("large/unit.cpp", R"(#include <regex>
extern "C" int search() {
  int count = 0;
  for (int i = 0; i < 300; ++i) count += std::regex_search("hello aaab world", std::regex("(a+b|c*)[x-z]?"));
  return count;
})");
  output_of(
      {"sh", "-ec",
       R"sh(cd "$0"; g++ -O2 -g -fno-gnu-unique -c unit.cpp; ld -r --force-group-allocation unit.o -o whole.o
for i in $(seq 380); do
  objcopy --redefine-sym search=search$i -G search$i whole.o copy$i.o; calls="$calls int search$i(); search$i();"
done
echo "int main() { for (int i = 0; i < 3; ++i) { $calls } }" > main.c; gcc -c main.c; g++ main.o copy*.o -o large; rm ./*.o)sh",
       machine.root() + "/large"});
  const std::string program = machine.root() + "/large/large";
  const double mib = peak_mib(joules + Arguments{program});
  return verdict("under 150 MiB on a program of " +
                     std::to_string(std::filesystem::file_size(program) / 1'000'000) + " MB, where it is " +
                     std::to_string(std::lround(mib)),
                 mib < target_mib);
}

bool show_memory(const Arguments& joules, const std::string& load, const std::string& heavy_source) {
  const auto compile = [&](const char* times) {
    return peak_mib(joules + Arguments{"sh", "-c",
                                       R"(for i in $(seq "$1"); do g++ -O1 -c "$0" -o /dev/null; done)",
                                       heavy_source, times});
  };
  const auto work = [&](const char* rounds) { return peak_mib(joules + Arguments{load, "work", rounds}); };
  const std::array<double, 4> mib = {compile("1"), compile("10"), work("300"), work("3000")};
  std::printf(
      "\n| Peak memory | Once | Ten times as long |\n|---|---|---|\n| g++ on a <regex> file | %.0f MiB | "
      "%.0f MiB |\n| profile-load | %.0f MiB | %.0f MiB |\n\n",
      mib[0], mib[1], mib[2], mib[3]);
  bool met = verdict("under 150 MiB on g++", mib[1] < target_mib);
  met &= verdict("within 10 % when g++ runs ten times as long", mib[1] <= flat_memory_ratio * mib[0]);
  return verdict("within 10 % when profile-load runs ten times as long",
                 mib[3] <= flat_memory_ratio * mib[2]) &&
         met;
}

}  // namespace

int main(int argc, char** argv) try {
  const std::string load = std::filesystem::read_symlink("/proc/self/exe").replace_filename("profile-load");
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  // With a counter, so that the fit is paid for.
  sim::Machine machine;
  machine.add_package(0, {.watts = 20});
  machine.add_dram(0, {.watts = 2});
  machine.start();
  const Arguments joules = {test::program("joules"), "profile", "-o", machine.root()};
  const int rounds = argc > 1 ? std::atoi(argv[1]) : 5;
  const bool met = rounds <= 0 || show_time(rounds, joules, load, machine.root());
  const std::string source = machine.write("heavy.cpp", sim::heavy_to_compile);
  const bool met_memory = show_memory(joules, load, source);
  return show_large_program(joules, machine) && met_memory && met ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
