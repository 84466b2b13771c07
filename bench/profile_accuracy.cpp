// Misplaced energy against planted truth, beside that of time shares, and how often the intervals hold:
//   profile-accuracy [RUNS [PART_OF_A_NAME [FIRST_SEED]]]
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <string>

#include "profile_scenes.hpp"
#include "stats/moments.hpp"

namespace {

using bench::Bound;
using bench::Target;

constexpr unsigned trace_seeds = 10;
constexpr double least_coverage = 0.93;
constexpr int least_intervals = 300;
// Intervals may be half as wide again as the released version's.
constexpr double most_plain_margin_percent = 1.5 * 6.5;
// A row is wrong if it is further than this from its truth, and found if it is nearer than the second.
constexpr double wrong_error = 0.1;
constexpr double found_error = 0.03;
// The rows of a trace that are smaller than this share have too few samples to judge an interval by.
constexpr double least_judged_share = 0.01;

struct Tally {
  int count = 0;
  int of = 0;

  void add(bool counts) {
    count += counts ? 1 : 0;
    ++of;
  }
  std::string text() const { return std::to_string(count) + " of " + std::to_string(of); }
  bool is_enough() const { return of < least_intervals || count >= least_coverage * of; }
};

struct Rows {
  Tally covered;
  Tally unresolved;
  Tally program_covered;
  std::vector<double> widths;
  std::vector<double> program_widths;
  int wrong_but_resolved = 0;
  /// Of the unresolved rows whose time share is wrong, those that were placed right all the same.
  Tally found_but_unresolved;

  void add(const sim::Outcome& outcome) {
    const sim::Outcome by_time = outcome.by_time();
    for (std::size_t i = 0; i < outcome.functions.size(); ++i) {
      const sim::FunctionOutcome& function = outcome.functions[i];
      if (function.cpu_seconds == 0 || function.true_joules < least_judged_share * outcome.true_joules())
        continue;
      covered.add(outcome.is_covered(function));
      unresolved.add(!function.is_resolved);
      widths.push_back(function.margin_joules / function.joules);
      const double true_joules = function.true_joules * outcome.billed();
      const double error = outcome.error_joules(function) / true_joules;
      const bool time_share_is_wrong = by_time.error_joules(by_time.functions[i]) > wrong_error * true_joules;
      wrong_but_resolved += error > wrong_error && function.is_resolved ? 1 : 0;
      if (time_share_is_wrong && !function.is_resolved) found_but_unresolved.add(error < found_error);
    }
    program_covered.add(outcome.program_is_covered());
    program_widths.push_back(outcome.program_margin_joules / outcome.program_joules());
  }
};

double median_percent(const std::vector<double>& values) {
  return 100 * joules::stats::percentile(values, 0.5);
}

struct Figures {
  double misplaced = 0;
  double by_time = 0;
  double billed = 1;
};

bool is_met(const Target& target, const Figures& figures, const Rows& rows) {
  if (target.bound == Bound::none) return true;
  if (std::abs(figures.billed - 1) > target.billing) return false;
  switch (target.bound) {
    case Bound::share:
      return figures.misplaced <= target.value;
    case Bound::of_time_shares:
      return figures.misplaced <= target.value * figures.by_time;
    // Two divisions of the same samples differ a little even where nothing was fitted.
    case Bound::told:
      return figures.misplaced <= figures.by_time + 0.001 && rows.wrong_but_resolved == 0;
    default:
      return rows.covered.count == rows.covered.of;
  }
}

std::string target_text(const Target& target) {
  const auto percent = [](double share) { return std::to_string(std::lround(100 * share)) + " %"; };
  switch (target.bound) {
    case Bound::none:
      return "";
    case Bound::share:
      return percent(target.value);
    case Bound::of_time_shares:
      return percent(target.value) + " of time shares'";
    case Bound::told:
      return "no worse, and told";
    default:
      return "billed within " + percent(target.billing);
  }
}

bool show(const std::string& name, const Target& target, const Figures& figures, const Rows& rows) {
  const bool met = is_met(target, figures, rows);
  std::printf("| %s | %.1f %% | %.1f %% | %.2f | %.0f %% | %s | %s%s |\n", name.c_str(),
              100 * figures.by_time, 100 * figures.misplaced, figures.billed, median_percent(rows.widths),
              rows.unresolved.text().c_str(), target_text(target).c_str(), met ? "" : " MISSED");
  return met;
}

// The figures are those of the run that is worst for its target.
bool show(const bench::SceneCase& item, unsigned first_seed, unsigned runs, Rows& all_rows,
          Rows& plain_rows) {
  Rows rows;
  Figures worst{.misplaced = -1};
  const double excuse = item.target.bound == Bound::told ? 1 : 0;
  double worst_excess = -1;
  sim::Scene scene = item.scene;
  for (scene.seed = first_seed; scene.seed < first_seed + runs; ++scene.seed) {
    const sim::Outcome outcome = sim::play(scene);
    rows.add(outcome);
    all_rows.add(outcome);
    if (item.is_plain()) plain_rows.add(outcome);
    if (std::abs(outcome.billed() - 1) > std::abs(worst.billed - 1)) worst.billed = outcome.billed();
    const double excess = outcome.misplaced() - excuse * outcome.by_time().misplaced();
    if (excess <= worst_excess) continue;
    worst_excess = excess;
    worst = {outcome.misplaced(), outcome.by_time().misplaced(), worst.billed};
  }
  return show(item.name, item.target, worst, rows);
}

bool show(const bench::TraceCase& item, unsigned first_seed, Rows& all_rows) {
  Rows rows;
  Figures mean{.billed = 0};
  sim::Trace trace = item.trace;
  for (trace.seed = first_seed; trace.seed < first_seed + trace_seeds; ++trace.seed) {
    const sim::Outcome outcome = sim::play(trace);
    rows.add(outcome);
    all_rows.add(outcome);
    mean.misplaced += outcome.misplaced() / trace_seeds;
    mean.by_time += outcome.by_time().misplaced() / trace_seeds;
    mean.billed += outcome.billed() / trace_seeds;
  }
  return show(item.name, item.target, mean, rows);
}

bool show_intervals(const char* name, const Rows& rows, double most_found_share) {
  const Tally& found = rows.found_but_unresolved;
  const bool met = rows.covered.is_enough() && found.count <= most_found_share * found.of;
  std::printf("| %s | %s | %.1f %% | %d | %s |%s\n", name, rows.covered.text().c_str(),
              median_percent(rows.widths), rows.wrong_but_resolved, found.text().c_str(),
              met ? "" : " MISSED");
  return met;
}

}  // namespace

int main(int argc, char** argv) try {
  const auto runs = static_cast<unsigned>(std::max(1, argc > 1 ? std::atoi(argv[1]) : 3));
  const auto first_seed = static_cast<unsigned>(argc > 3 ? std::atoi(argv[3]) : 2000);
  const auto is_wanted = [&](std::string_view name) {
    return argc < 3 || name.find(argv[2]) != std::string_view::npos;
  };
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  std::printf(
      "| Scene | Time shares | Fitted | Billed | ± | Unresolved | Target |\n|---|---|---|---|---|---|---|\n");
  bool met = true;
  Rows scene_rows;
  Rows plain_rows;
  Rows trace_rows;
  for (const bench::SceneCase& item : bench::scene_cases()) {
    if (is_wanted(item.name)) met &= show(item, first_seed, runs, scene_rows, plain_rows);
  }
  for (const bench::TraceCase& item : bench::trace_cases()) {
    if (is_wanted(item.name)) met &= show(item, first_seed, trace_rows);
  }
  std::printf("\nScenes: the worst of %u runs. Traces: the mean of %u seeds.\n\n", runs, trace_seeds);
  std::printf(
      "| | Intervals that held | Median ± | Wrong but resolved | Found but unresolved "
      "|\n|---|---|---|---|---|\n");
  met &= show_intervals("scenes", scene_rows, 0);
  // Among hundreds of rare functions, some are right by chance. If most were, they would have been found.
  met &= show_intervals("traces", trace_rows, 0.5);
  if (!scene_rows.program_widths.empty())
    std::printf("\nThe program's interval held in %s scenes, with a median of ± %.1f %%.\n",
                scene_rows.program_covered.text().c_str(), median_percent(scene_rows.program_widths));
  if (argc < 3 || *argv[2] == 0) {
    const double percent = median_percent(plain_rows.widths);
    met &= percent <= most_plain_margin_percent;
    std::printf("Long phases on the additive machine have a median of ± %.1f %%; the target is %.2f %%.\n",
                percent, most_plain_margin_percent);
  }
  return met ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
