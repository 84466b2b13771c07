// The time and the memory that `joules report` takes to merge generated ranks: merge-scale [FOLDER]
// Each rank is a profile of 5 s, with 500 windows and 400 stacks, 12 frames deep, that all ranks share.
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <random>

#include "os/system.hpp"
#include "sim/planted_job.hpp"
#include "support/json.hpp"
#include "support/process.hpp"

namespace {

namespace fs = std::filesystem;

constexpr double rank_seconds = 5;
constexpr double most_seconds_for_1000 = 10;
// Ten times the ranks may take this many times the time.
constexpr double most_growth = 12;
// The report has a row for each rank, so that much must grow. A rank's own profile is 80 KB.
constexpr double most_bytes_per_rank = 1000;

std::vector<sim::PlantedPhase> make_phases() {
  std::mt19937 random(1);
  std::vector<sim::PlantedPhase> phases(400);
  for (sim::PlantedPhase& phase : phases) {
    phase = {{"main"}, 2 + static_cast<double>(random() % 8), 0.001 * static_cast<double>(1 + random() % 4)};
    for (unsigned depth = 1; depth < 12; ++depth) {
      phase.stack.push_back("solver::level_" + std::to_string(depth) + "::step_" +
                            std::to_string(random() % (depth < 8 ? 2 : 60)) + "(std::vector<double> const&)");
    }
  }
  return phases;
}

// Returns the job's true joules.
double generate(int rank_count, int ranks_per_node, const std::string& folder) {
  const sim::PlantedJob job{.rank_count = rank_count, .is_sampled = true, .reads_in_step = true};
  const std::vector<sim::PlantedPhase> phases = make_phases();
  std::mt19937 random(2);
  double joules = 0;
  for (int first = 0; first < rank_count; first += ranks_per_node) {
    sim::PlantedNode node{.host = "node" + std::to_string(first / ranks_per_node), .idle_watts = 100};
    double last_start_seconds = 0;
    for (int rank = first; rank < std::min(rank_count, first + ranks_per_node); ++rank) {
      const double start_seconds = rank == first ? 0 : 1e-4 * static_cast<double>(random() % 2000);
      node.ranks.push_back({{phases, start_seconds, rank_seconds}, rank});
      last_start_seconds = std::max(last_start_seconds, start_seconds);
    }
    job.write(node, folder);
    joules += node.joules_between(0, last_start_seconds + rank_seconds);
  }
  return joules;
}

struct Usage {
  double seconds = 0;
  double cpu_seconds = 0;
  double peak_bytes = 0;
};

Usage report(test::Arguments arguments) {
  arguments = test::operator+({test::program("joules"), "report"}, arguments);
  std::vector<char*> pointers;
  for (std::string& argument : arguments) pointers.push_back(argument.data());
  pointers.push_back(nullptr);
  std::fflush(stdout);
  const std::int64_t start_ns = joules::os::monotonic_ns();
  const int pid = ::fork();
  if (pid == 0) {
    if (std::freopen("/dev/null", "w", stdout) != nullptr) ::execv(pointers[0], pointers.data());
    ::_exit(127);
  }
  int status = 0;
  rusage usage{};
  if (::wait4(pid, &status, 0, &usage) != pid || status != 0)
    throw std::runtime_error("joules report failed");
  const auto seconds = [](const timeval& time) {
    return static_cast<double>(time.tv_sec) + 1e-6 * static_cast<double>(time.tv_usec);
  };
  return {joules::os::to_seconds(joules::os::monotonic_ns() - start_ns),
          seconds(usage.ru_utime) + seconds(usage.ru_stime), 1024.0 * static_cast<double>(usage.ru_maxrss)};
}

// A child's peak memory starts from its parent's, so whatever takes memory is done in a process of its own.
template <typename Work>
bool succeeds_apart(Work work) {
  std::fflush(stdout);
  const int pid = ::fork();
  if (pid == 0) {
    const bool succeeded = work();
    std::fflush(stdout);
    ::_exit(succeeded ? 0 : 1);
  }
  int status = 0;
  return ::waitpid(pid, &status, 0) == pid && status == 0;
}

Usage measure(int rank_count, int ranks_per_node, const std::string& folder, bool& is_right) {
  const std::string truth = folder + "/true-joules";
  is_right &= succeeds_apart([&] {
    const double joules = generate(rank_count, ranks_per_node, folder);
    return static_cast<bool>(std::ofstream(truth) << std::to_string(joules) << std::flush);
  });
  const Usage usage = report({folder, "--export-json", folder + "/job.json"});
  is_right &= succeeds_apart([&] {
    const double error =
        test::Json::load(folder + "/job.json")["joules"].number() / test::Json::load(truth).number() - 1;
    std::printf("| %d | %d | %.4f %% ", rank_count, ranks_per_node, 100 * std::abs(error));
    return std::abs(error) < 0.01;
  });
  std::printf("| %.2f s | %.2f s | %.1f MB |\n", usage.seconds, usage.cpu_seconds, usage.peak_bytes / 1e6);
  fs::remove_all(folder);
  return usage;
}

}  // namespace

int main(int argc, char** argv) try {
  const std::string folder = (argc > 1 ? fs::path(argv[1]) : fs::temp_directory_path()) /
                             ("joules-merge-scale-" + std::to_string(::getpid()));
  std::puts("| Ranks | On a node | Error of the total | Time | CPU time | Peak memory |");
  std::puts("|---|---|---|---|---|---|");
  bool is_right = true;
  const Usage small_nodes = measure(1000, 2, folder, is_right);
  const Usage large_nodes = measure(1000, 125, folder, is_right);
  const Usage few = measure(1000, 20, folder, is_right);
  const Usage many = measure(10'000, 20, folder, is_right);

  const double slowest_seconds = std::max({small_nodes.seconds, large_nodes.seconds, few.seconds});
  const double growth = many.cpu_seconds / few.cpu_seconds;
  const double bytes_per_rank = (many.peak_bytes - few.peak_bytes) / 9000;
  std::printf("\n1,000 ranks take at most %.2f s (target %.0f s)\n", slowest_seconds, most_seconds_for_1000);
  std::printf("10,000 take %.1f times the CPU time (target %.0f)\n", growth, most_growth);
  std::printf("memory grows by %.0f bytes a rank (target %.0f)\n", bytes_per_rank, most_bytes_per_rank);
  return is_right && slowest_seconds < most_seconds_for_1000 && growth < most_growth &&
                 bytes_per_rank < most_bytes_per_rank
             ? 0
             : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
