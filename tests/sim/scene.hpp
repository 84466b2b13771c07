// Profiles sim-phases on a simulated machine, and holds the result against the truth.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "sim/outcome.hpp"
#include "sim/processor.hpp"

namespace sim {

struct Scene {
  /// One of those in phases.cpp.
  std::string pattern = "turns";
  unsigned seed = 0;
  double seconds = 6;
  int threads = 1;
  double call_seconds = 0.02;
  double mix_seconds = 0.5;
  std::array<double, 3> watts = {5, 15, 40};
  double idle_watts = 0;
  double asleep_fraction = 0;
  bool shared_leaf = false;
  /// Of a process that is on for about 300 ms at a time, and then off for about `neighbour_off_seconds`.
  double neighbour_watts = 0;
  double neighbour_off_seconds = 0.3;
  /// The real machine's processes count as well, so it must be quiet. A neighbour is seen only with this.
  bool shows_other_processes = true;
  double counter_step_seconds = 0.001;
  Processor processor;
  std::vector<std::string> flags;
};

/// The scene on two sockets with Broadwell-EP's idle power and wake-up steps, and Ice Lake's jitter. A second
/// thread is the first one's sibling, and two hungry ones reach the power limit.
Scene on_a_server(Scene scene);

struct SceneOutcome : Outcome {
  std::vector<std::string> warnings;
};

SceneOutcome play(const Scene& scene);

}  // namespace sim
