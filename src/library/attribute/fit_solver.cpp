#include "attribute/fit_solver.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "stats/moments.hpp"

namespace joules::attribute {
namespace {

constexpr int rounds = 6;
// However quiet the counter, a sum over threads is this far from a real processor's power.
constexpr double least_model_error = 0.01;
constexpr std::size_t noise_neighbours = 16;
constexpr double median_of_a_normal_square = 0.455;
constexpr double outlier_deviations = 2.5;
// Giving all of the flattening back overshoots for powers that the run hardly shows.
constexpr double flattening_offset_share = 0.8;
// A pinned power is held this tightly, as a fraction of the machine's.
constexpr double pinned = 1e-4;
constexpr double unpinned = 1e4;
// A few contrasts can be fitted well by chance, so this many squares are taken to be unexplained in any case.
constexpr double least_unexplained_squares = 5;

double square(double value) { return value * value; }

// Under a steady load, nothing tells static power from the rest, and this guess stands. A machine that never
// sleeps also draws the step that its first busy core brings, and that counts as static too.
double guess_static_watts(const MachineLoad& load) {
  const double cpus_at_low_power = load.own_cpus + load.steady_other_cpus;
  const double cpu_over_static_watts = cpus_at_low_power > 0.9 ? 0.5 : 1.5;
  return load.low_watts / (1 + cpu_over_static_watts * cpus_at_low_power);
}

}  // namespace

stats::Gaussians row_gaussians(const FitDesign& design, const std::vector<double>& variances) {
  stats::Gaussians rows;
  for (std::size_t row = 0; row < design.contrasts.size(); ++row) {
    rows.mean.push_back(design.contrasts[row].joules);
    rows.deviation.push_back(std::sqrt(variances[row] / design.contrasts[row].reliability));
  }
  rows.mean.push_back(design.total_joules);
  rows.deviation.push_back(least_model_error * design.total_joules);
  rows.mean.resize(design.matrix.row_count(), 0);
  rows.deviation.resize(design.matrix.row_count(), unpinned * design.load.mean_watts);
  return rows;
}

void offset_flattening(const FitDesign& design, const stats::Gaussians& rows, std::span<const double> x,
                       double factor, stats::Gaussians& prior) {
  for (std::size_t row = 0; row < design.noise.row_count(); ++row) {
    const double pull = factor * design.noise.row_times(row, x) / square(rows.deviation[row]);
    for (const auto& [column, value] : design.noise.row(row))
      prior.mean[column] += pull * value * square(prior.deviation[column]);
  }
}

FitSolver::FitSolver(const FitDesign& design, double baseline_watts)
    : design_(design), baseline_watts_(baseline_watts) {
  set_priors();
  x_ = prior_.mean;
  stats::solve_ridge(design_.matrix, rows_, prior_, x_);
  std::vector<double> flattened = x_;
  for (int round = 1; round < rounds; ++round) {
    estimate_noise();
    estimate_spreads();
    pin_negative_powers();
    stats::solve_ridge(design_.matrix, rows_, prior_, flattened);
    give_back_contrast(flattened);
  }
}

// Functions that only ever run in one mix, as an interpreter's do, differ by noise alone. To undo their
// flattening would drive their powers further apart in each round. So the change is kept only as far as the
// CPU times really vary in its direction.
void FitSolver::give_back_contrast(const std::vector<double>& flattened) {
  // Timed activities, such as regions, were not flattened.
  if (weighted_squares(design_.noise, x_) == 0) {
    x_ = flattened;
    return;
  }
  stats::Gaussians offset_prior = prior_;
  offset_flattening(design_, rows_, x_, flattening_offset_share * real_share_of_drawn_noise(), offset_prior);
  stats::solve_ridge(design_.matrix, rows_, offset_prior, x_);

  std::vector<double> change = x_;
  for (std::size_t column = 0; column < x_.size(); ++column) change[column] -= flattened[column];
  const double seen = weighted_squares(design_.matrix, change);
  const double drawn = weighted_squares(design_.noise, change);
  if (seen >= least_variation_over_noise * drawn) return;
  const double kept_share = std::max(0.0, seen / drawn - 1) / (least_variation_over_noise - 1);
  for (std::size_t column = 0; column < x_.size(); ++column)
    x_[column] = flattened[column] + kept_share * change[column];
}

void FitSolver::set_priors() {
  const MachineLoad& load = design_.load;
  const double watts = load.mean_watts;
  const double static_fraction = 1 / (1 + 1.5 * load.busy_cpus());
  const bool has_baseline = !std::isnan(baseline_watts_);
  const double static_watts = has_baseline ? baseline_watts_ : guess_static_watts(load);
  typical_cpu_watts_ = 1.5 * static_fraction * watts;
  const double cpu_watts =
      std::clamp((watts - static_watts) / std::max(load.busy_cpus(), 1e-9), 0.0, 2 * typical_cpu_watts_);

  prior_.mean.assign(design_.columns.count(), 0);
  prior_.deviation.assign(design_.columns.count(), 0.5 * typical_cpu_watts_);
  prior_.mean[FitColumns::static_column] = static_watts;
  // Where the program's load varies, that shows static power, and the guess must give way.
  const double static_doubt = load.own_cpus_vary ? 1 : 0.5 * static_fraction;
  prior_.deviation[FitColumns::static_column] = (has_baseline ? pinned : static_doubt) * watts;
  prior_.mean[FitColumns::mean_column] = cpu_watts;
  prior_.deviation[FitColumns::mean_column] = typical_cpu_watts_;
  prior_.deviation[FitColumns::other_column] = (load.other_cpus_vary ? 2 : 0.1) * typical_cpu_watts_;

  for (const FitDesign::Contrast& contrast : design_.contrasts)
    variances_.push_back(square(0.1 * watts * contrast.seconds));
  rows_ = row_gaussians(design_, variances_);
}

// Each scale has its own noise: the counter's steps disturb the short ones, and drift the long ones. Within a
// scale it is local, so that a late reading or a new neighbour counts little.
void FitSolver::estimate_noise() {
  double usual = 0;
  for (const std::vector<std::uint32_t>& rows : design_.rows_of_scale) {
    std::vector<double> squares;
    std::vector<double> sampling_squares;
    for (const std::uint32_t row : rows) {
      squares.push_back(square(rows_.mean[row] - design_.matrix.row_times(row, x_)));
      sampling_squares.push_back(square(design_.noise.row_times(row, x_)));
    }
    // A few contrasts can all be fitted exactly, and a longer one has at least the noise of a shorter one.
    usual = std::max(usual, stats::percentile(squares, 0.5) / median_of_a_normal_square);
    const std::vector<double> local = stats::moving_means(squares, noise_neighbours);
    const std::vector<double> sampling = stats::moving_means(sampling_squares, noise_neighbours);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const FitDesign::Contrast& contrast = design_.contrasts[rows[i]];
      const double least = square(least_model_error * design_.load.mean_watts * contrast.seconds);
      variances_[rows[i]] =
          std::max({least, usual, local[i], sampling[i], squares[i] / square(outlier_deviations)});
      rows_.deviation[rows[i]] = std::sqrt(variances_[rows[i]] / contrast.reliability);
    }
  }
}

double FitSolver::weighted_squares(const stats::SparseMatrix& seconds, std::span<const double> watts) const {
  double sum = 0;
  for (std::size_t row = 0; row < design_.contrasts.size(); ++row)
    sum += square(seconds.row_times(row, watts) / rows_.deviation[row]);
  return sum;
}

double FitSolver::real_share_of_drawn_noise() const {
  double unexplained = least_unexplained_squares;
  for (std::size_t row = 0; row < design_.contrasts.size(); ++row)
    unexplained += square((rows_.mean[row] - design_.matrix.row_times(row, x_)) / rows_.deviation[row]);
  const double drawn = weighted_squares(design_.noise, x_);
  return drawn > unexplained ? unexplained / drawn : 1;
}

// Short contrasts are left out, because the counter's steps disturb them.
double FitSolver::misfit() const {
  double unexplained = 0;
  double all = 0;
  for (std::size_t row = 0; row < design_.contrasts.size(); ++row) {
    const double seconds = design_.contrasts[row].seconds;
    if (seconds < least_block_seconds / 4) continue;
    unexplained += (square(rows_.mean[row] - design_.matrix.row_times(row, x_)) -
                    square(design_.noise.row_times(row, x_))) /
                   seconds;
    all += square(rows_.mean[row]) / seconds;
  }
  return all > 0 ? std::clamp(unexplained / all, 0.0, 1.0) : 0;
}

// By MacKay's rule, a group's variance is its sum of squares over the count of members that the data fixes.
// One more member with no difference is counted, or two paths would be set apart by a chance finding.
void FitSolver::estimate_spreads() {
  std::vector<double> information(x_.size());
  for (std::size_t row = 0; row < design_.contrasts.size(); ++row) {
    for (const auto& [column, value] : design_.matrix.row(row))
      information[column] += square(value / rows_.deviation[row]);
  }
  const auto estimate = [&](std::uint32_t begin, std::uint32_t end, double least_share) {
    double squares = 0;
    double determined = 1;
    for (std::uint32_t column = begin; column < end; ++column) {
      squares += square(x_[column]);
      determined += 1 - 1 / (1 + information[column] * square(prior_.deviation[column]));
    }
    std::fill(prior_.deviation.begin() + begin, prior_.deviation.begin() + end,
              std::clamp(std::sqrt(squares / determined), least_share * typical_cpu_watts_,
                         2 * typical_cpu_watts_));
  };
  for (const GroupedColumns* members : {&design_.columns.paths, &design_.columns.tasks}) {
    estimate(members->first_group, members->first_member, 0.05);
    estimate(members->first_member, members->end, 0.03);
  }
}

void FitSolver::pin_negative_powers() {
  for (const std::uint32_t column : {FitColumns::static_column, FitColumns::mean_column}) {
    if (x_[column] >= 0) continue;
    prior_.mean[column] = 0;
    prior_.deviation[column] = pinned * design_.load.mean_watts;
  }
  // The most negative path first: holding it often lifts the others too.
  std::size_t lowest_row = 0;
  double lowest_watts = 0;
  for (std::size_t row = design_.total_row() + 1; row < design_.matrix.row_count(); ++row) {
    const double watts = design_.matrix.row_times(row, x_);
    if (watts < lowest_watts) std::tie(lowest_row, lowest_watts) = std::pair(row, watts);
  }
  if (lowest_watts < 0) rows_.deviation[lowest_row] = 0.01 * typical_cpu_watts_;
}

PowerWeights FitSolver::weights() const {
  PowerWeights weights{
      .static_watts = std::max(0.0, x_[FitColumns::static_column]),
      .baseline_watts = baseline_watts_,
      .mean_watts = std::max(0.0, x_[FitColumns::mean_column]),
      .other_watts = std::max(0.0, x_[FitColumns::mean_column] + x_[FitColumns::other_column])};
  for (std::size_t path = 0; path < design_.columns.paths.columns.size(); ++path)
    weights.path_watts.push_back(design_.columns.path_watts(path, x_));
  for (std::size_t task = 0; task < design_.columns.tasks.columns.size(); ++task)
    weights.task_watts.push_back(design_.columns.tasks.watts(task, x_));
  return weights;
}

}  // namespace joules::attribute
