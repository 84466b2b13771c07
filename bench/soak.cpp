// A long profile, with each sampler, of a program that keeps starting threads and children: soak [MINUTES]
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <cstdio>
#include <deque>
#include <filesystem>
#include <fstream>
#include <thread>

#include "sim/machine.hpp"
#include "sim/workload.hpp"
#include "support/json.hpp"
#include "support/process.hpp"
#include "verdict.hpp"

namespace {

using bench::median;
using bench::verdict;
using test::Arguments;
namespace fs = std::filesystem;

constexpr std::size_t part_count = 6;
constexpr double flat_memory_ratio = 1.1;
constexpr double balance_tolerance = 1e-6;
constexpr double truth_tolerance = 1e-3;

std::string own_path() { return fs::read_symlink("/proc/self/exe"); }

template <int Watts>
[[gnu::noinline]] void work() {
  static const sim::Workload workload;
  workload.burn(Watts, 0.005);
}

template <typename Body>
void run_in_child(Body body) {
  const int child = ::fork();
  if (child == 0) {
    body();
    ::_exit(0);
  }
  ::waitpid(child, nullptr, 0);
}

// Each round has two threads, a fork, an exec, and a child that is killed.
void churn(double seconds) {
  const std::string program = own_path();
  const std::int64_t end_ns = sim::now_ns() + static_cast<std::int64_t>(seconds * 1e9);
  int rounds = 0;
  for (; sim::now_ns() < end_ns; ++rounds, ::usleep(500'000)) {
    std::thread first(work<5>);
    std::thread(work<15>).join();
    first.join();
    run_in_child(work<25>);
    run_in_child([&] { ::execl(program.c_str(), "soak", "work", nullptr); });
    run_in_child([] { ::kill(::getpid(), SIGKILL); });
  }
  std::printf("%d\n", rounds);
}

double sum_of_last_column(const fs::path& path) {
  double sum = 0;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) sum += std::stod(line.substr(line.rfind(',') + 1));
  return sum;
}

class Soak {
 public:
  Soak(const std::string& sampler, const std::string& scratch, double seconds)
      : sampler_(sampler),
        results_(scratch + "/" + sampler),
        profiler_({test::program("joules"), "profile", "--sampler", sampler, "-o", results_, own_path(),
                   "churn", std::to_string(seconds)}) {}

  void observe(std::size_t part) {
    const std::string process = "/proc/" + std::to_string(profiler_.pid());
    std::ifstream status(process + "/status");
    double kib = 0;
    for (std::string word; kib == 0 && status >> word;) {
      if (word == "VmRSS:") status >> kib;
    }
    if (kib == 0) {
      wait();
      throw std::runtime_error("the " + sampler_ + " profile ended early");
    }
    mib_[part].push_back(kib / 1024);
    descriptors_[part].push_back(
        static_cast<double>(std::distance(fs::directory_iterator(process + "/fd"), {})));
  }

  void wait() {
    const test::Outcome outcome = profiler_.wait();
    if (outcome.status != 0) throw std::runtime_error("the " + sampler_ + " profile failed\n" + outcome.err);
    rounds_ = std::stoi(outcome.out);
  }

  void show_row() const {
    std::printf("| %s |", sampler_.c_str());
    for (std::size_t part = 0; part < part_count; ++part)
      std::printf(" %.1f MiB, %.0f |", median(mib_[part]), median(descriptors_[part]));
    std::printf("\n");
  }

  bool judge(double true_watts) const {
    const fs::path folder = fs::directory_iterator(results_)->path();
    const test::Json summary = test::Json::load(folder / "summary.json");
    const double true_joules = true_watts * summary["seconds"].number();
    std::printf("\n%s: %d threads, %d children, %.0f samples, %.0f lost, a file of %.1f MiB\n",
                sampler_.c_str(), 2 * rounds_, 3 * rounds_, summary["samples"]["total"].number(),
                summary["samples"]["lost"].number(),
                static_cast<double>(fs::file_size(folder / "profile.joules")) / (1 << 20));
    bool met = verdict("memory within 10 % over the second half",
                       median(mib_.back()) <= flat_memory_ratio * median(mib_[part_count / 2 - 1]));
    met &=
        verdict("no more descriptors than at first", median(descriptors_.back()) <= median(descriptors_[0]));
    met &= verdict("the total within 0.1 % of the truth",
                   std::abs(summary["joules"].number() / true_joules - 1) <= truth_tolerance);
    return verdict("the ledger balances to 1e-6", imbalance(folder, summary) <= balance_tolerance) && met;
  }

 private:
  static double imbalance(const fs::path& folder, const test::Json& summary) {
    double ledger_joules = 0;
    for (const char* account : {"program", "other", "profiler", "idle"})
      ledger_joules += summary["ledger"][account].number();
    double worst = std::abs(ledger_joules / summary["joules"].number() - 1);

    double evolution_joules = 0;
    for (const auto& file : fs::directory_iterator(folder / "all/evolution"))
      evolution_joules += sum_of_last_column(file);
    const test::Json reopened =
        test::Json::parse(test::run_joules({"report", folder, "--export-json", "-"}).out);
    for (const double joules : {sum_of_last_column(folder / "all/total/methods/energy.csv"),
                                sum_of_last_column(folder / "all/total/calltree/energy.csv"),
                                sum_of_last_column(folder / "app/total/methods/energy.csv") +
                                    summary["outside_app_joules"].number(),
                                evolution_joules, reopened["program_joules"].number()})
      worst = std::max(worst, std::abs(joules / summary["program_joules"].number() - 1));
    return worst;
  }

  std::string sampler_;
  std::string results_;
  test::Process profiler_;
  std::array<std::vector<double>, part_count> mib_;
  std::array<std::vector<double>, part_count> descriptors_;
  int rounds_ = 0;
};

bool soak(double seconds) {
  sim::Machine machine;
  const sim::Counter& package =
      machine.add_package(0, {.watts = 20, .range_joules = 1000, .step_seconds = 0.005});
  const std::int64_t start_ns = sim::now_ns();
  const auto elapsed_seconds = [&] { return static_cast<double>(sim::now_ns() - start_ns) * 1e-9; };
  machine.start();
  std::deque<Soak> soaks;
  for (const char* sampler : {"perf", "signal"}) soaks.emplace_back(sampler, machine.root(), seconds);
  for (double fraction = 0; fraction < 1; fraction = elapsed_seconds() / seconds) {
    for (Soak& soak : soaks) soak.observe(static_cast<std::size_t>(fraction * part_count));
    ::usleep(330'000);
  }
  const double true_watts = package.true_joules() / elapsed_seconds();
  for (Soak& soak : soaks) soak.wait();

  std::printf("| Median memory and descriptors, until minute |");
  for (std::size_t part = 1; part <= part_count; ++part)
    std::printf(" %.3g |", seconds / 60 * static_cast<double>(part) / part_count);
  std::printf("\n|---|---|---|---|---|---|---|\n");
  for (const Soak& soak : soaks) soak.show_row();
  bool met = true;
  for (const Soak& soak : soaks) met &= soak.judge(true_watts);
  return met;
}

}  // namespace

int main(int argc, char** argv) try {
  const Arguments arguments(argv + 1, argv + argc);
  if (arguments == Arguments{"work"}) {
    work<40>();
  } else if (arguments.size() == 2 && arguments[0] == "churn") {
    churn(std::stod(arguments[1]));
  } else if (!soak(60 * (arguments.empty() ? 30 : std::stod(arguments[0])))) {
    return 1;
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
