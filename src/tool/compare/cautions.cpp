#include "compare/cautions.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "compare/metric_sample.hpp"
#include "domain/catalogue.hpp"
#include "stats/moments.hpp"
#include "text/number.hpp"
#include "text/strings.hpp"
#include "text/units.hpp"

namespace joules::compare {
namespace {

using domain::Warnings;
using profile::Run;

constexpr const char* busy_note = "other processes drew more than a tenth of the energy";
constexpr double busy_share = 0.1;
// One step more or less is then 5 % of a run.
constexpr double fewest_counter_steps = 20;
// The score counts robust standard deviations. The usual 3.5 flags too many clean series of ten.
constexpr double outlier_score = 7;
constexpr double deviations_per_median_deviation = 1.4826;
constexpr double baseline_tolerance = 0.05;
constexpr std::size_t most_run_warnings = 5;

std::string describe_estimate(const domain::Context& context) {
  if (!context.estimate || context.estimate->curve.empty()) return "";
  return text::watts(context.estimate->curve.front().watts) + " to " +
         text::watts(context.estimate->curve.back().watts);
}

std::string describe_limits(const domain::Platform& platform) {
  std::vector<std::string> limits;
  limits.reserve(platform.power_limits.size());
  for (const domain::PowerLimit& limit : platform.power_limits)
    limits.push_back(limit.domain + " at " + text::watts(limit.long_term_watts));
  return text::join(limits, ", ");
}

void warn_of_failures(const Series& series, Warnings& warnings) {
  const std::size_t failed = series.failed_run_count();
  if (failed == 0) return;
  warnings.push_back({"failed_runs", std::to_string(failed) + " of the runs of " + text::quoted(series.name) +
                                         (failed == 1 ? " failed and is" : " failed and are") +
                                         " counted; a run that gives up early seems to save energy"});
}

void warn_of_outliers(const Comparison& comparison, const Series& series, Warnings& warnings) {
  const MetricSample sample = sample_metric(series, comparison.main_metric, comparison.per_work);
  std::vector<double> distances = sample.valid_values();
  if (distances.size() < 5) return;
  const double median = stats::percentile(distances, 0.5);
  if (median <= 0) return;
  for (double& distance : distances) distance = std::abs(distance - median);
  const double limit =
      std::max(outlier_score * deviations_per_median_deviation * stats::percentile(distances, 0.5),
               comparison.margin * median);
  std::vector<std::size_t> outliers;
  for (std::size_t run = 0; run < sample.values.size(); ++run) {
    if (std::abs(sample.values[run] - median) > limit) outliers.push_back(run);
  }
  if (outliers.empty()) return;
  const double first = sample.values[outliers[0]];
  const bool may_be_wrap =
      !comparison.per_work && std::abs(first + median - domain::intel_counter_range_joules) < 0.5 * median;
  const char* advice =
      may_be_wrap
          ? "correct it first: it looks like a counter's wrap (an overflow to 0) that was not corrected"
      : outliers[0] == 0 ? "try --warmup"
                         : "try a quieter machine";
  warnings.push_back(
      {"outlier",
       series.origins[outliers[0]] + " is an outlier, with " + text::significant(first / median, 3) +
           " times the median in " + name_of(comparison.main_metric) +
           (outliers.size() > 1 ? ", and there are " + std::to_string(outliers.size()) + " in all" : "") +
           "; outliers are counted, so " + advice});
}

void warn_of_short_runs(const Series& series, Warnings& warnings) {
  stats::Moments seconds;
  const Domain* slowest = nullptr;
  for (const Run& run : series.runs) {
    seconds.add(run.measurement.seconds());
    for (const Domain& domain : run.measurement.domains()) {
      if (domain.in_total() &&
          (slowest == nullptr || domain.resolution_seconds() > slowest->resolution_seconds()))
        slowest = &domain;
    }
  }
  if (slowest == nullptr || !(seconds.mean() < fewest_counter_steps * slowest->resolution_seconds())) return;
  warnings.push_back({"short_runs", "runs of " + text::quoted(series.name) + " take " +
                                        text::seconds(seconds.mean()) + ", near the resolution of " +
                                        slowest->name() + " (" +
                                        text::seconds(slowest->resolution_seconds()) +
                                        "); repeat the work until a run takes " +
                                        text::seconds(fewest_counter_steps * slowest->resolution_seconds())});
}

void warn_of_a_busy_machine(const std::vector<Series>& all, Warnings& warnings) {
  std::ptrdiff_t busy = 0;
  std::ptrdiff_t runs = 0;
  for (const Series& series : all) {
    busy += std::count_if(series.runs.begin(), series.runs.end(), is_busy);
    runs += std::ssize(series.runs);
  }
  if (4 * busy <= runs) return;
  warnings.push_back({"busy_runs", "the machine was busy: " + std::string(busy_note) + " in " +
                                       std::to_string(busy) + " of " +
                                       text::counted(static_cast<std::size_t>(runs), "run") +
                                       "; close them and compare again"});
}

void warn_of_estimates(const Comparison& comparison, Warnings& warnings) {
  for (const Series& series : comparison.trial.series) {
    for (const Run& run : series.runs) {
      for (const Domain& domain : run.measurement.domains()) {
        if (!domain.in_total() || domain.quality() != Quality::estimated) continue;
        if (domain.name() != domain::estimated_cpu.stem) {
          warnings.push_back(
              {domain::estimate_code, "the verdicts on energy rest on an estimate" +
                                          (domain.reason().empty() ? "" : ": " + domain.reason())});
          return;
        }
        warnings.push_back({domain::time_shares_code,
                            "the verdicts on energy rest on an estimate, which knows only time and CPU load: "
                            "they cannot show that one command draws more power for the same time"});
        return;
      }
    }
  }
}

void pass_on_run_warnings(const std::vector<Series>& all, Warnings& warnings) {
  std::set<std::string> said;
  for (const Series& series : all) {
    for (const Run& run : series.runs) {
      for (const domain::Warning& warning : run.warnings) {
        if (warning.code != domain::busy_machine_code && said.size() < most_run_warnings &&
            said.insert(warning.text).second)
          warnings.push_back(warning);
      }
    }
  }
}

}  // namespace

bool is_busy(const Run& run) {
  // The command that drives a server is one of the other processes, and the only one that a comparison names.
  const double other_joules =
      run.ledger.other -
      (run.is_driven && run.other_processes.size() == 1 ? run.other_processes[0].joules : 0);

  return other_joules > busy_share * (run.measurement.joules() - run.ledger.gpu) ||
         std::any_of(run.warnings.begin(), run.warnings.end(), [](const domain::Warning& warning) {
           return warning.code == domain::busy_machine_code;
         });
}

domain::Warnings find_cautions(const Comparison& comparison) {
  const std::vector<Series>& all = comparison.trial.series;
  Warnings warnings = find_unlike_conditions(all);
  for (const Series& series : all) {
    warn_of_failures(series, warnings);
    warn_of_outliers(comparison, series, warnings);
    warn_of_short_runs(series, warnings);
  }
  warn_of_a_busy_machine(all, warnings);
  warn_of_estimates(comparison, warnings);
  pass_on_run_warnings(all, warnings);
  return warnings;
}

Warnings find_unlike_conditions(const std::vector<Series>& all) {
  std::map<std::string, std::set<std::string>> seen;
  std::vector<double> baselines_watts;
  for (const Series& series : all) {
    for (const Run& run : series.runs) {
      const domain::Context context = run.context();
      if (context.sources.empty()) continue;
      seen["sources"].insert(text::join(context.sources, " + "));
      seen["hosts"].insert(context.host);
      seen["processors"].insert(context.cpu.name);
      seen["governors"].insert(context.governor);
      seen["kernels"].insert(context.platform.kernel);
      if (context.platform.turbo) seen["turbo settings"].insert(*context.platform.turbo ? "on" : "off");
      seen["power limits"].insert(describe_limits(context.platform));
      seen["power supplies"].insert(context.power_supply);
      seen["estimates"].insert(describe_estimate(context));
      baselines_watts.push_back(run.baseline ? run.baseline->watts : 0);
    }
  }
  const auto [least, most] = std::minmax_element(baselines_watts.begin(), baselines_watts.end());
  if (!baselines_watts.empty() && *most > *least * (1 + baseline_tolerance))
    seen["baselines"] = {*least > 0 ? text::watts(*least) : "none", text::watts(*most)};
  Warnings warnings;
  for (auto& [what, values] : seen) {
    values.erase("");
    if (values.size() < 2) continue;
    warnings.push_back({"unlike_conditions:" + what, "the runs' " + what + " differ (" +
                                                         text::join({values.begin(), values.end()}, "; ") +
                                                         "), and that alone may explain a difference"});
  }
  return warnings;
}

domain::Warning busy_warning() { return {domain::busy_machine_code, busy_note}; }

}  // namespace joules::compare
