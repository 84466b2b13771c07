// What a CUDA program launches, for the program itself and for traces that are made up in memory.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <random>
#include <utility>
#include <vector>

namespace sim {

struct KernelMix {
  /// The card's power under each kernel alone. Without `mix_seconds`, they take turns in this order.
  std::vector<double> watts = {120, 200, 380};
  double seconds = 10;
  double shortest_seconds = 0.002;
  double longest_seconds = 0.005;
  /// The kernels are drawn at random, by weights that change about this often.
  double mix_seconds = 0.5;
  int streams = 1;
  /// Each stream waits for this share of its time, in pauses after about so many seconds of work.
  double idle_share = 0;
  double burst_seconds = 0.05;
  unsigned seed = 1;
};

struct PlannedKernel {
  std::size_t kernel = 0;
  int stream = 0;
  /// From the start of the first.
  double start_seconds = 0;
  double seconds = 0;
};

/// In the order of their starts.
inline std::vector<PlannedKernel> plan_kernels(const KernelMix& mix) {
  std::mt19937 random(mix.seed);
  const auto between = [&](double low, double high) {
    return std::uniform_real_distribution(low, high)(random);
  };
  const auto length = [&] { return between(mix.shortest_seconds, mix.longest_seconds); };
  std::vector<PlannedKernel> plan;
  for (int stream = 0; stream < mix.streams; ++stream) {
    std::vector<double> weights(mix.watts.size());
    std::vector<double> loop_seconds(mix.watts.size());
    std::generate(loop_seconds.begin(), loop_seconds.end(), length);
    double change_at = 0;
    double busy_seconds = 0;
    std::size_t turn = 0;
    for (double at = 0; at < mix.seconds; ++turn) {
      if (at >= change_at) {
        for (double& weight : weights) weight = std::pow(between(0, 1), 2);
        change_at = at + mix.mix_seconds * between(0.5, 1.5);
      }
      const bool is_loop = mix.mix_seconds == 0;
      const std::size_t kernel =
          is_loop ? turn % weights.size()
                  : std::discrete_distribution<std::size_t>(weights.begin(), weights.end())(random);
      plan.push_back({kernel, stream, at, is_loop ? loop_seconds[kernel] : length()});
      at += plan.back().seconds;
      busy_seconds += plan.back().seconds;
      if (is_loop ? kernel + 1 < weights.size() : busy_seconds < mix.burst_seconds) continue;
      at += std::exchange(busy_seconds, 0) * mix.idle_share / (1 - mix.idle_share) *
            (is_loop ? 1 : between(0, 2));
    }
  }
  std::stable_sort(plan.begin(), plan.end(),
                   [](auto& a, auto& b) { return a.start_seconds < b.start_seconds; });
  return plan;
}

}  // namespace sim
