// The profiler on large machines, large programs and long runs: profile-scale [live|long|locked|folder]...
#include <sched.h>

#include <cstdio>
#include <filesystem>
#include <set>
#include <sstream>

#include "replay.hpp"
#include "sim/machine.hpp"
#include "sim/wide_programs.hpp"
#include "support/process.hpp"

namespace {

using test::Arguments;
using test::operator+;

constexpr double target_locked_mib = 4;
constexpr double target_folder_mb = 50;
constexpr double target_log_mb = 500;
constexpr double target_report_seconds = 60;
constexpr double eight_hours_seconds = 8 * 3600;

struct Program {
  const char* name;
  Arguments command;
};

std::string output_of(const Arguments& command) {
  const test::Outcome outcome = test::run(command);
  if (outcome.status != 0) throw std::runtime_error(command.front() + " failed\n" + outcome.err);
  return outcome.out;
}

bool show_live(const std::vector<Program>& programs, const std::string& scratch) {
  std::printf(
      "| 256 busy CPUs for 20 s | Offered | Kept | Lost | Stacks cut | Own CPU "
      "|\n|---|---|---|---|---|---|\n");
  bool met = true;
  for (const auto& [name, command] : programs) {
    const bench::LiveReplay result = bench::replay_live(bench::Capture(command), 256, 20, scratch);
    std::printf("| %s | %.0f Hz | %.0f Hz | %ju | %s | %.0f %% of one |\n", name, result.offered_hz,
                result.kept_hz, static_cast<std::uintmax_t>(result.lost_records),
                result.fell_behind ? "some" : "none", 100 * result.own_load);
    met &= result.lost_records == 0 && !result.fell_behind;
  }
  return met;
}

bool show_long(const std::vector<Program>& programs, const std::string& scratch) {
  constexpr double short_seconds = 600;
  constexpr double long_seconds = 1800;
  const auto extrapolate = [](double of_short, double of_long) {
    return of_long + std::max(0.0, of_long - of_short) * (eight_hours_seconds - long_seconds) /
                         (long_seconds - short_seconds);
  };
  std::printf(
      "| 64 threads | profile.joules: 30 min | 8 hours | End to report: 30 min | 8 hours "
      "|\n|---|---|---|---|---|\n");
  bool met = true;
  for (const auto& [name, command] : programs) {
    const bench::Capture capture(command);
    const bench::LongReplay first = bench::replay_long(capture, 64, short_seconds, scratch);
    const bench::LongReplay second = bench::replay_long(capture, 64, long_seconds, scratch);
    const double mb = extrapolate(first.log_bytes, second.log_bytes) / 1e6;
    const double seconds = extrapolate(first.end_to_report_seconds, second.end_to_report_seconds);
    std::printf("| %s | %.0f MB | %.0f MB | %.1f s | %.0f s |\n", name, second.log_bytes / 1e6, mb,
                second.end_to_report_seconds, seconds);
    met &= mb <= target_log_mb && seconds <= target_report_seconds;
  }
  return met;
}

bool show_locked(const Arguments& profile) {
  const Arguments bound = {"taskset", "-c", std::to_string(::sched_getcpu())};
  std::istringstream lines(
      output_of(bound + profile + Arguments{"sh", "-c", "grep perf_event /proc/$PPID/maps"}));
  double mib = 0;
  for (std::string line; std::getline(lines, line);) {
    const std::uint64_t bytes =
        std::stoull(line.substr(line.find('-') + 1), nullptr, 16) - std::stoull(line, nullptr, 16);
    mib += static_cast<double>(bytes) / (1 << 20);
  }
  std::printf("Locked memory when bound to one CPU: %.2f MiB\n", mib);
  return mib <= target_locked_mib;
}

bool show_folders(const Arguments& profile, sim::Machine& machine, const std::string& results) {
  const std::string evaluator = machine.root() + "/evaluator";
  const std::string wide = machine.root() + "/wide";
  output_of({"g++", "-O2", "-g", machine.write("evaluator.cpp", sim::recursive_evaluator), "-o", evaluator});
  output_of({"gcc", machine.write("wide.c", sim::many_functions(40'000)), "-o", wide});
  std::printf("| A minute of | Folder | On disk | Files |\n|---|---|---|---|\n");
  bool met = true;
  for (const auto& [name, command] :
       {Program{"a recursive evaluator", {evaluator, "60"}}, Program{"40,000 functions", {wide, "60"}}}) {
    std::filesystem::remove_all(results);
    output_of(profile + command);
    const double mb = std::stod(output_of({"du", "-sb", results})) / 1e6;
    const double disk_mb = std::stod(output_of({"du", "-sB1", results})) / 1e6;
    const auto files = std::count_if(std::filesystem::recursive_directory_iterator(results), {},
                                     [](const auto& entry) { return entry.is_regular_file(); });
    std::printf("| %s | %.1f MB | %.1f MB | %td |\n", name, mb, disk_mb, files);
    met &= std::max(mb, disk_mb) <= target_folder_mb;
  }
  return met;
}

}  // namespace

int main(int argc, char** argv) try {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  const std::set<std::string> asked(argv + 1, argv + argc);
  sim::Machine machine;
  machine.add_package(0, {.watts = 20});
  const std::string results = machine.root() + "/results";
  const Arguments profile = {test::program("joules"), "profile", "-o", results};
  const std::string load = std::filesystem::read_symlink("/proc/self/exe").replace_filename("profile-load");
  const std::string source = machine.write("heavy.cpp", sim::heavy_to_compile);
  const std::vector<Program> programs = {{"profile-load", {load, "work", "200"}},
                                         {"g++", {"g++", "-O1", "-c", source, "-o", "/dev/null"}}};
  int parts = 0;
  bool met = true;
  const auto run = [&](const char* part, const std::function<bool()>& show) {
    if (!asked.empty() && !asked.contains(part)) return;
    const bool is_met = show();
    std::printf("\n%s: %s\n\n", part, is_met ? "met" : "MISSED");
    met &= is_met;
    ++parts;
  };
  run("live", [&] { return show_live(programs, results); });
  run("long", [&] { return show_long(programs, results); });
  machine.start();
  run("locked", [&] { return show_locked(profile); });
  run("folder", [&] { return show_folders(profile, machine, results); });
  if (parts < std::ssize(asked))
    throw std::runtime_error("usage: profile-scale [live|long|locked|folder]...");
  return met ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
