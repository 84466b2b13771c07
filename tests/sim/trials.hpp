// Comparisons whose true ratio is known, made up in memory and put through the real ordering and analysis.
#pragma once

#include <functional>
#include <random>

#include "compare/analysis.hpp"
#include "compare/run_order.hpp"
#include "domain/measurement.hpp"

namespace sim {

/// What chance makes of one run: each factor is about 1.
struct RunNoise {
  double package = 1;
  double dram = 1;
  double gpu = 1;
  double seconds = 1;
};

inline constexpr std::size_t runs_a_side = 10;

/// The noise of both sides' runs, in the order of time.
using NoiseSource = std::function<std::vector<RunNoise>(std::mt19937_64&)>;

/// Independent in each domain, which gives chance the most tries at a false verdict.
inline NoiseSource normal_noise(double deviation) {
  return [deviation](std::mt19937_64& random) {
    std::normal_distribution<double> factor(1, deviation);
    std::vector<RunNoise> noise(2 * runs_a_side);
    for (RunNoise& run : noise) run = {factor(random), factor(random), factor(random), factor(random)};
    return noise;
  };
}

struct TrialScene {
  NoiseSource noise;
  double true_ratio = 1;
  /// The rise of power from one run to the next.
  double drift = 0;
  /// Otherwise all runs of the reference come first, as in files that were saved one after the other.
  bool interleaved = true;
};

/// Fractions of the trials.
struct Rates {
  /// `less` or `more` in any of the six metrics.
  double any_difference = 0;
  /// The rest are of the total.
  double more = 0;
  double same = 0;
  double covered = 0;
};

inline joules::profile::Run made_up_run(const RunNoise& noise, double work_factor, double power_factor) {
  using joules::Kind;
  const auto domain = [&](const char* name, Kind kind, double energy_joules) {
    return joules::detail::DomainData{.name = name,
                                      .kind = kind,
                                      .joules = energy_joules * work_factor * power_factor,
                                      .quality = joules::Quality::measured,
                                      .in_total = true};
  };
  const std::vector domains = {domain("package-0", Kind::package, 100 * noise.package),
                               domain("dram-0", Kind::dram, 2 * noise.dram),
                               domain("nvidia_gpu_0", Kind::gpu, noise.gpu)};
  return {.measurement = joules::detail::Access::make(domains, work_factor * noise.seconds, {}, {}),
          .ledger = {.program = 0.9 * (domains[0].joules + domains[1].joules)}};
}

inline joules::compare::Trial made_up_trial(const TrialScene& scene, std::mt19937_64& random) {
  joules::compare::Trial trial{.series = {{.name = "a"}, {.name = "b"}}, .interleaved = scene.interleaved};
  const std::vector<RunNoise> noise = scene.noise(random);
  joules::compare::RunOrder order(2, random());
  for (std::size_t slot = 0; slot < noise.size();) {
    for (const std::size_t turn : order.next_round()) {
      const std::size_t side = scene.interleaved ? turn : slot / runs_a_side;
      trial.series[side].add(
          made_up_run(noise[slot], side == 0 ? 1 : scene.true_ratio, std::pow(1 + scene.drift, slot)), "");
      ++slot;
    }
  }
  return trial;
}

inline Rates simulate(const TrialScene& scene, int trials) {
  using joules::compare::Verdict;
  std::mt19937_64 random(1);
  Rates rates;
  const auto tally = [&](double& rate, bool happened) { rate += happened ? 1.0 / trials : 0; };
  for (int trial = 0; trial < trials; ++trial) {
    const auto contrasts = joules::compare::analyse(made_up_trial(scene, random), {}).contrasts;
    const joules::compare::Contrast& total = contrasts.at(0);
    tally(rates.any_difference, std::any_of(contrasts.begin(), contrasts.end(), [](const auto& contrast) {
            return contrast.verdict == Verdict::less || contrast.verdict == Verdict::more;
          }));
    tally(rates.more, total.verdict == Verdict::more);
    tally(rates.same, total.verdict == Verdict::same);
    tally(rates.covered, total.interval.low <= scene.true_ratio && scene.true_ratio <= total.interval.high);
  }
  return rates;
}

}  // namespace sim
