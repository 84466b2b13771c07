// The outcome of comparing series of runs, as a value.
#pragma once

#include <array>
#include <cmath>
#include <optional>
#include <vector>

#include "compare/metric.hpp"
#include "compare/study.hpp"

namespace joules::compare {

inline constexpr double significance = 0.05;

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
  double median = NAN;
  double lower_quartile = NAN;
  double upper_quartile = NAN;
};

struct RatioInterval {
  double low = NAN;
  double high = NAN;
};

/// A series and the one that it is held against, as indices into Trial::series.
struct Pair {
  std::size_t series = 0;
  std::size_t reference = 0;
};

/// One series against its reference, in one metric.
struct Contrast {
  Pair pair;
  Metric metric = Metric::total;
  Quality quality = Quality::measured;
  /// The values leave out a domain of the metric, in which any change could hide.
  bool lacks_a_domain = false;
  Summary summary;
  Summary reference;
  double ratio = NAN;
  /// 95 %.
  RatioInterval interval;
  double cliffs_delta = NAN;
  /// Those that the signed-rank test used; nothing if the rank-sum test was used.
  std::optional<std::size_t> pairs;
  double statistic = NAN;
  double p_value = NAN;
  double p_adjusted = NAN;
  Verdict verdict = Verdict::inconclusive;
  /// The verdict, had this been the metric of a study's table. Outside a study it is the same.
  Verdict verdict_alone = Verdict::inconclusive;

  const char* test_name() const { return pairs ? "signed-rank" : "rank-sum"; }
  double pair_count() const { return pairs ? static_cast<double>(*pairs) : NAN; }
};

/// The outcomes are ordered from best to worst.
enum class GateOutcome { passed, undecided, failed };
inline const char* name_of(GateOutcome outcome) {
  constexpr std::array names = {"passed", "undecided", "failed"};
  return names[static_cast<std::size_t>(outcome)];
}

inline GateOutcome outcome_of(const RatioInterval& interval, double limit) {
  if (interval.high <= 1 + limit) return GateOutcome::passed;
  return interval.low > 1 + limit ? GateOutcome::failed : GateOutcome::undecided;
}

enum class GateReason { interval, failed_runs, total_rises, no_partner, no_energy };
inline const char* name_of(GateReason reason) {
  constexpr std::array names = {"interval", "failed_runs", "total_rises", "no_partner", "no_energy"};
  return names[static_cast<std::size_t>(reason)];
}

struct Ruling {
  /// A series that has no reference in its group is its own.
  Pair pair;
  GateOutcome outcome = GateOutcome::passed;
  GateReason reason = GateReason::interval;
};

struct Gate {
  /// The largest allowed rise, as a fraction.
  double limit = 0;
  /// The worst of the rulings.
  GateOutcome outcome = GateOutcome::passed;
  std::vector<Ruling> rulings;
};

struct Comparison {
  Trial trial;
  Study study;
  /// The contrasts are sorted by series, then by metric.
  std::vector<Contrast> contrasts;
  /// Those that were compared where the runs have them.
  Metrics metrics;
  /// Those that the tables show. Their tests are Holm's family.
  Metrics table_metrics;
  /// The metric on which the conclusion and the gate rest.
  Metric main_metric = Metric::program;
  /// Some runs have energy, but it could not be compared, so that time took its place unasked.
  bool fell_back_to_time = false;
  /// Ratios within this fraction of 1 count as the same.
  double margin = 0;
  bool per_work = false;
  std::optional<Gate> gate;
  domain::Warnings warnings;

  /// Null if that series could not be compared in that metric.
  const Contrast* find(std::size_t series, Metric metric) const {
    for (const Contrast& contrast : contrasts) {
      if (contrast.pair.series == series && contrast.metric == metric) return &contrast;
    }
    return nullptr;
  }
  /// Null without a gate, and for a reference.
  const Ruling* ruling_on(std::size_t series) const {
    for (std::size_t index = 0; gate && index < gate->rulings.size(); ++index) {
      if (gate->rulings[index].pair.series == series) return &gate->rulings[index];
    }
    return nullptr;
  }
  std::vector<Pair> pairs() const {
    std::vector<Pair> all;
    for (const Group& group : study.groups) {
      for (std::size_t index = 1; index < group.members.size(); ++index)
        all.push_back({group.members[index], group.members[0]});
    }
    return all;
  }
};

}  // namespace joules::compare
