#pragma once

#include <cmath>
#include <cstddef>
#include <random>
#include <vector>

namespace sim {

/// Chooses functions at random. How often each is called is drawn afresh about every `mix_seconds`.
class CallMix {
 public:
  /// With infinite `mix_seconds`, the functions are always called by their `popularity`.
  CallMix(std::vector<double> popularity, double mix_seconds)
      : popularity_(std::move(popularity)),
        mix_seconds_(mix_seconds),
        choose_(popularity_.begin(), popularity_.end()) {}

  std::size_t next(double now_seconds, std::mt19937& random) {
    if (now_seconds >= change_seconds_ && std::isfinite(mix_seconds_)) {
      std::vector<double> weights = popularity_;
      for (double& weight : weights) weight *= std::exponential_distribution<double>()(random);
      choose_ = {weights.begin(), weights.end()};
      change_seconds_ = now_seconds + mix_seconds_ * std::uniform_real_distribution(0.6, 1.4)(random);
    }
    return choose_(random);
  }

 private:
  std::vector<double> popularity_;
  double mix_seconds_;
  double change_seconds_ = 0;
  std::discrete_distribution<std::size_t> choose_;
};

}  // namespace sim
