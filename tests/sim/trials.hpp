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

/// The noise of so many runs, in the order of time.
using NoiseSource = std::function<std::vector<RunNoise>(std::mt19937_64&, std::size_t)>;

/// Independent in each domain, which gives chance the most tries at a false verdict.
inline NoiseSource normal_noise(double deviation) {
  return [deviation](std::mt19937_64& random, std::size_t count) {
    std::normal_distribution<double> factor(1, deviation);
    std::vector<RunNoise> noise(count);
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
  /// Three variants at four sizes, compared within the size. Only the last variant has the true ratio.
  bool is_study = false;
  std::size_t study_rounds = runs_a_side;
};

/// Fractions of the trials.
struct Rates {
  /// `less` or `more` in any of the six metrics.
  double any_difference = 0;
  /// The rest are of the total, or in a study of its table's metric, where the true ratio applies.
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
  const std::vector<RunNoise> noise = scene.noise(random, 2 * runs_a_side);
  joules::compare::RunOrder order({{.members = {0, 1}}}, random());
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

inline joules::compare::Trial made_up_study(const TrialScene& scene, std::mt19937_64& random) {
  joules::compare::Trial trial{.interleaved = scene.interleaved};
  constexpr std::size_t variants = 3;
  // Each size has noise of its own, which its variants take in the order in which they run.
  std::vector<std::vector<RunNoise>> noise;
  for (const char* size : {"1", "2", "4", "8"}) {
    for (const char* variant : {"a", "b", "c"}) {
      trial.series.push_back(
          {.name = variant + std::string(size), .side = variant, .parameters = {{"size", size}}});
    }
    noise.push_back(scene.noise(random, variants * scene.study_rounds));
  }
  joules::compare::RunOrder order(joules::compare::plan_study(trial.series, {"size"}).groups, random());
  for (std::size_t round = 0, slot = 0; round < scene.study_rounds; ++round) {
    for (const std::size_t cell : order.next_round()) {
      joules::compare::Series& series = trial.series[cell];
      const double work = std::stod(series.parameters["size"]) * (series.side == "c" ? scene.true_ratio : 1);
      const RunNoise& chance = noise[cell / variants][variants * round + slot % variants];
      series.add(made_up_run(chance, work, std::pow(1 + scene.drift, slot++)), "");
    }
  }
  return trial;
}

inline Rates simulate(const TrialScene& scene, int trials) {
  using namespace joules::compare;
  std::mt19937_64 random(1);
  const std::vector<std::size_t> changed =
      scene.is_study ? std::vector<std::size_t>{2, 5, 8, 11} : std::vector<std::size_t>{1};
  const double weight = 1.0 / trials / static_cast<double>(changed.size());
  Rates rates;
  for (int trial = 0; trial < trials; ++trial) {
    const Comparison comparison = scene.is_study ? analyse(made_up_study(scene, random), {.within = {"size"}})
                                                 : analyse(made_up_trial(scene, random), {});
    const auto differs = [](const Contrast& each) {
      return each.verdict == Verdict::less || each.verdict == Verdict::more;
    };
    if (std::any_of(comparison.contrasts.begin(), comparison.contrasts.end(), differs))
      rates.any_difference += 1.0 / trials;
    for (const std::size_t series : changed) {
      const Contrast& contrast = *comparison.find(series, comparison.table_metrics.at(0));
      if (contrast.verdict == Verdict::more) rates.more += weight;
      if (contrast.verdict == Verdict::same) rates.same += weight;
      if (contrast.interval.low <= scene.true_ratio && scene.true_ratio <= contrast.interval.high)
        rates.covered += weight;
    }
  }
  return rates;
}

}  // namespace sim
