// Divides a simulated GPU's energy among planted kernels, and holds the result against the truth.
#pragma once

#include <string>

#include "sim/gpu_card.hpp"
#include "sim/gpu_scene.hpp"
#include "sim/outcome.hpp"

namespace sim {

struct GpuScene {
  KernelMix mix;
  CardSpec card = turing;
  /// Another process adds this for a third of the time, in stretches of about a second.
  double neighbour_watts = 0;
  /// The program takes this long to make its context, until which the card rests at 60 % of its power.
  double seconds_without_context = 0;
};

/// Unlike a function's, a kernel's interval has to hold its true joules, and not only its true share.
struct GpuOutcome : Outcome {
  double gpu_joules = 0;
  double unexplained_joules = 0;
  double neighbour_joules = 0;
  std::vector<std::string> warning_codes;

  static bool holds(const FunctionOutcome& kernel) {
    return std::abs(kernel.joules - kernel.true_joules) <= kernel.margin_joules;
  }
};

/// The kernels and the sensor's steps are made up in memory.
GpuOutcome play_in_memory(const GpuScene& scene);

/// Those of sim-cuda, as a profile names them.
inline constexpr std::array cuda_kernel_names = {"light(float*)", "void medium<double>(double*)", "heavy"};

/// `joules profile --gpu-kernels` follows sim-cuda in real time. It needs the stand-in driver.
struct LiveGpuOutcome : GpuOutcome {
  /// The least share of a kernel's energy that lies under the function which launched it.
  double share_under_launcher = 0;
};
LiveGpuOutcome play_live(const GpuScene& scene);

}  // namespace sim
