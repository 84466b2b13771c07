// Tries a command by hand on a simulated machine: sim-shell 'joules run -- sim-burn 30 1'
#include <sys/wait.h>

#include <cstdio>

#include "sim/machine.hpp"

int main(int argc, char** argv) {
  const std::string_view card = argc == 3 ? argv[1] : "";
  if (argc != 2 && card != "--gpu" && card != "--blind-gpu") {
    std::fputs(
        "usage: sim-shell [--gpu | --blind-gpu] 'SHELL COMMAND'\nThe machine idles at 10 W in its package "
        "and 2 W in "
        "DRAM, and each of its two GPUs at 60 W.\n",
        stderr);
    return 2;
  }
  sim::Machine machine;
  machine.add_package(0, {.watts = 10});
  machine.add_dram(0, {.watts = 2});
  for (int gpu = 0; gpu < 2 && !card.empty(); ++gpu)
    machine.add_cuda_gpu(card == "--gpu" ? sim::turing : sim::a100);
  machine.start();
  const int status = std::system(argv[argc - 1]);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 1;
}
