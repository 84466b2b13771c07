// The outcome of comparing series of runs, as a value.
#pragma once

#include <array>
#include <cmath>
#include <optional>
#include <vector>

#include "compare/series.hpp"

namespace joules::compare {

enum class Metric { total, program, package, dram, gpu, seconds };
inline constexpr std::array all_metrics = {Metric::total, Metric::program, Metric::package,
                                           Metric::dram,  Metric::gpu,     Metric::seconds};
inline const char* name_of(Metric metric) {
  constexpr std::array names = {"total", "program", "package", "dram", "gpu", "seconds"};
  return names[static_cast<std::size_t>(metric)];
}

enum class Verdict { less, more, same, inconclusive };
inline const char* name_of(Verdict verdict) {
  constexpr std::array names = {"less", "more", "same", "inconclusive"};
  return names[static_cast<std::size_t>(verdict)];
}

/// One metric over the valid runs of one series.
struct Summary {
  std::size_t count = 0;
  double mean = NAN;
  double standard_deviation = NAN;
  double min = NAN;
  double max = NAN;
};

struct RatioInterval {
  double low = NAN;
  double high = NAN;
};

/// One series against the reference, in one metric.
struct Contrast {
  /// An index into Trial::series.
  std::size_t series = 0;
  Metric metric = Metric::total;
  Quality quality = Quality::measured;
  /// The values leave out a domain of the metric, in which any change could hide.
  bool lacks_a_domain = false;
  Summary summary;
  Summary reference;
  double ratio = NAN;
  /// 95 %.
  RatioInterval interval;
  /// Those that the signed-rank test used; nothing if the rank-sum test was used.
  std::optional<std::size_t> pairs;
  double statistic = NAN;
  double p_value = NAN;
  double p_adjusted = NAN;
  Verdict verdict = Verdict::inconclusive;

  const char* test_name() const { return pairs ? "signed-rank" : "rank-sum"; }
  double pair_count() const { return pairs ? static_cast<double>(*pairs) : NAN; }
};

/// The outcomes are ordered from best to worst.
enum class GateOutcome { passed, undecided, failed };
inline const char* name_of(GateOutcome outcome) {
  constexpr std::array names = {"passed", "undecided", "failed"};
  return names[static_cast<std::size_t>(outcome)];
}

struct Gate {
  /// The largest allowed rise, as a fraction.
  double limit = 0;
  GateOutcome outcome = GateOutcome::passed;
  /// One for each series after the reference.
  std::vector<GateOutcome> outcomes;
};

struct Comparison {
  Trial trial;
  /// The contrasts are sorted by series, then by metric.
  std::vector<Contrast> contrasts;
  /// The metric on which the conclusion and the gate rest.
  Metric main_metric = Metric::program;
  /// Ratios within this fraction of 1 count as the same.
  double margin = 0;
  bool per_work = false;
  std::optional<Gate> gate;
  domain::Warnings warnings;

  /// Null if that series could not be compared in that metric.
  const Contrast* find(std::size_t series, Metric metric) const {
    for (const Contrast& contrast : contrasts) {
      if (contrast.series == series && contrast.metric == metric) return &contrast;
    }
    return nullptr;
  }
};

}  // namespace joules::compare
