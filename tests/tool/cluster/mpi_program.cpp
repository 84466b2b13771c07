// An MPI program of known power: sim-mpi ROUNDS [RANK_THAT_DIES]
// In each round, every rank is `light` at 5 W and `heavy` at 40 W, and then all add up their numbers. An odd
// rank works twice as long. A rank's account is its number; all its other CPU time, in MPI above all, draws 5
// W.
#include <mpi.h>

#include <csignal>
#include <cstdio>
#include <ctime>
#include <fstream>
#include <joules/region.hpp>
#include <random>
#include <thread>

#include "sim/workload.hpp"

namespace planted {

[[gnu::noinline]] void light(const sim::Workload& workload, double seconds, int rank) {
  JOULES_REGION("light");
  workload.burn(5, seconds, rank);
}

[[gnu::noinline]] void heavy(const sim::Workload& workload, double seconds, int rank) {
  JOULES_REGION("heavy");
  workload.burn(40, seconds, rank);
}

// Without spinning, since there may be fewer CPUs than ranks.
int sum_of_all(int own) {
  int sum = 0;
  MPI_Request request{};
  MPI_Iallreduce(&own, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD, &request);
  for (int is_done = 0; is_done == 0; std::this_thread::sleep_for(std::chrono::milliseconds(2)))
    MPI_Test(&request, &is_done, MPI_STATUS_IGNORE);
  return sum;
}

}  // namespace planted

int main(int argc, char** argv) {
  const sim::Workload workload;
  const sim::Shared* shared = sim::map_shared();
  // The node's CPU time is to include this process's, and that of the Joules that measures it.
  if (const char* root = std::getenv("JOULES_ROOT"))
    std::ofstream(std::string(root) + "/pids", std::ios::app) << ::getpid() << ' ' << ::getppid() << '\n';
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const auto declare_the_rest = [&] {
    const auto used_ns = static_cast<std::int64_t>(1e9 * static_cast<double>(std::clock()) / CLOCKS_PER_SEC);
    const std::int64_t declared_ns =
        shared != nullptr ? static_cast<std::int64_t>(shared->accounts[rank].cpu_ns) : used_ns;
    if (used_ns > declared_ns) workload.declare(5, used_ns - declared_ns, rank);
  };
  declare_the_rest();

  std::mt19937 random(rank);
  std::uniform_real_distribution<double> about(0.5, 1.5);
  const double phase_seconds = rank % 2 == 0 ? 0.025 : 0.05;
  int total = 0;
  for (int round = 0; round < (argc > 1 ? std::atoi(argv[1]) : 1); ++round) {
    planted::light(workload, phase_seconds * about(random), rank);
    planted::heavy(workload, phase_seconds * about(random), rank);
    total += planted::sum_of_all(rank + 1);
    declare_the_rest();
  }
  if (argc > 2 && rank == std::atoi(argv[2])) std::raise(SIGKILL);
  if (rank == 0) std::printf("sum %d\n", total);
  MPI_Finalize();
  declare_the_rest();
}
