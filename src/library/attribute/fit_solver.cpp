#include "attribute/fit_solver.hpp"

#include <algorithm>
#include <cmath>
#include <random>
#include <tuple>

#include "stats/moments.hpp"

namespace joules::attribute {
namespace {

constexpr int rounds = 6;
// A tick of /proc/stat, rounded at both ends of a block.
constexpr double other_time_error_seconds = 0.004;
// A pinned power is held this tightly, as a fraction of the machine's.
constexpr double pinned = 1e-4;
constexpr double unpinned = 1e4;

double square(double value) { return value * value; }

}  // namespace

FitSolver::FitSolver(const FitDesign& design, std::span<const Block> blocks, double baseline_watts)
    : design_(design), blocks_(blocks), baseline_watts_(baseline_watts) {
  set_priors();
  x_ = prior_.mean;
  for (int round = 0; round < rounds; ++round) {
    if (round > 0) {
      estimate_noise();
      estimate_spreads();
      pin_negative_powers();
    }
    stats::solve_ridge(design_.matrix, rows_, prior_, x_);
  }
}

void FitSolver::set_priors() {
  // Under a steady load, nothing tells static power from the rest, and this guess stands: all of the lowest
  // power seen if nothing runs, 40 % of it under one busy CPU, and less under more.
  const double watts = design_.mean_watts;
  const double static_fraction = 1 / (1 + 1.5 * design_.busy_cpus);
  const bool has_baseline = !std::isnan(baseline_watts_);
  const double static_watts = has_baseline ? baseline_watts_ : static_fraction * design_.low_watts;
  typical_cpu_watts_ = 1.5 * static_fraction * watts;
  const double cpu_watts =
      std::clamp((watts - static_watts) / std::max(design_.busy_cpus, 1e-9), 0.0, 2 * typical_cpu_watts_);

  prior_.mean.assign(design_.column_count, 0);
  prior_.deviation.assign(design_.column_count, 0.5 * typical_cpu_watts_);
  std::fill(prior_.deviation.begin() + design_.first_block_column, prior_.deviation.end(), 0.1 * watts);
  prior_.mean[FitDesign::static_column] = static_watts;
  prior_.deviation[FitDesign::static_column] = has_baseline ? pinned * watts : 0.5 * static_fraction * watts;
  prior_.mean[FitDesign::mean_column] = cpu_watts;
  prior_.deviation[FitDesign::mean_column] = typical_cpu_watts_;
  prior_.deviation[FitDesign::other_column] = (design_.others_vary ? 2 : 0.1) * typical_cpu_watts_;

  rows_.mean = design_.joules;
  rows_.deviation.assign(rows_.mean.size(), 0.1 * watts * stats::percentile(design_.seconds, 0.5));
  rows_.mean.resize(design_.matrix.row_count(), 0);
  rows_.deviation.resize(design_.matrix.row_count(), unpinned * watts);
}

// Each block gets its own noise, so that one with a late reading or a new neighbour counts little.
void FitSolver::estimate_noise() {
  constexpr double borrowed_windows = 4;
  std::vector<double> variances;
  std::size_t row = 0;
  for (const Block& block : blocks_) {
    double squares = 0;
    for (std::size_t i = 0; i < block.windows.size(); ++i, ++row)
      squares += square(rows_.mean[row] - design_.matrix.row_times(row, x_));
    variances.push_back(squares / static_cast<double>(block.windows.size()));
  }
  const double floor = square(0.01 * design_.mean_watts * stats::percentile(design_.seconds, 0.5));
  const double usual = std::max(floor, stats::percentile(variances, 0.5));
  auto deviation = rows_.deviation.begin();
  for (std::size_t index = 0; index < blocks_.size(); ++index) {
    const auto count = static_cast<double>(blocks_[index].windows.size());
    const double variance =
        (count * variances[index] + borrowed_windows * usual) / (count + borrowed_windows);
    deviation = std::fill_n(deviation, blocks_[index].windows.size(), std::sqrt(std::max(usual, variance)));
  }
}

// By MacKay's rule, a group's variance is its sum of squares over the count of members that the data fixes.
void FitSolver::estimate_spreads() {
  std::vector<double> information(x_.size());
  std::vector<double> along_time(x_.size());
  for (std::size_t row = 0; row < design_.seconds.size(); ++row) {
    const double precision = 1 / square(rows_.deviation[row]);
    for (const auto& [column, value] : design_.matrix.row(row)) {
      information[column] += precision * value * value;
      along_time[column] += precision * value * design_.seconds[row];
    }
  }
  const auto spread = [&](std::uint32_t begin, std::uint32_t end, double least) {
    double squares = 0;
    double determined = 1e-3;
    for (std::uint32_t column = begin; column < end; ++column) {
      // What is the same in every window could as well be static power.
      const double own =
          information[column] - square(along_time[column]) / information[FitDesign::static_column];
      squares += square(x_[column]);
      determined += 1 - 1 / (1 + std::max(0.0, own) * square(prior_.deviation[column]));
    }
    return std::max(least, std::sqrt(squares / determined));
  };
  const auto set = [&](std::uint32_t begin, std::uint32_t end, double deviation) {
    std::fill(prior_.deviation.begin() + begin, prior_.deviation.begin() + end, deviation);
  };
  const std::uint32_t leaves = FitDesign::first_leaf_column;
  const std::uint32_t paths = design_.first_path_column;
  const std::uint32_t blocks = design_.first_block_column;
  set(leaves, paths, std::min(2 * typical_cpu_watts_, spread(leaves, paths, 0.05 * typical_cpu_watts_)));
  set(paths, blocks, std::min(2 * typical_cpu_watts_, spread(paths, blocks, 0.03 * typical_cpu_watts_)));

  const double other_watts =
      design_.others_vary ? x_[FitDesign::mean_column] + x_[FitDesign::other_column] : 0;
  const double clock_error_watts = std::abs(other_watts) * other_time_error_seconds / blocks_.front().seconds;
  set(blocks, design_.column_count,
      spread(blocks, design_.column_count, std::max(0.01 * design_.mean_watts, clock_error_watts)));
}

void FitSolver::pin_negative_powers() {
  const auto pin = [&](std::uint32_t column, double watts) {
    prior_.mean[column] = watts;
    prior_.deviation[column] = pinned * design_.mean_watts;
  };
  if (x_[FitDesign::static_column] < 0) pin(FitDesign::static_column, 0);
  if (x_[FitDesign::mean_column] < 0) pin(FitDesign::mean_column, 0);
  // The most negative path first: holding it often lifts the others too.
  std::size_t lowest_row = 0;
  double lowest_watts = 0;
  for (std::size_t row = design_.seconds.size(); row < design_.matrix.row_count(); ++row) {
    const double watts = design_.matrix.row_times(row, x_);
    if (watts < lowest_watts) std::tie(lowest_row, lowest_watts) = std::pair(row, watts);
  }
  if (lowest_watts < 0) rows_.deviation[lowest_row] = 0.01 * typical_cpu_watts_;
}

PowerWeights FitSolver::weights() const {
  PowerWeights weights{
      .static_watts = std::max(0.0, x_[FitDesign::static_column]),
      .baseline_watts = baseline_watts_,
      .mean_watts = std::max(0.0, x_[FitDesign::mean_column]),
      .other_watts = std::max(0.0, x_[FitDesign::mean_column] + x_[FitDesign::other_column])};
  for (std::size_t path = 0; path < design_.cpu_seconds_of_path.size(); ++path)
    weights.path_watts.push_back(design_.path_watts(path, x_));
  return weights;
}

// Solving for pure noise, in the data and in the priors, draws from the solution's own error distribution.
std::vector<PowerWeights::ErrorDraws> FitSolver::draw_errors() const {
  std::mt19937_64 random(1);
  const auto noise_of = [&](const stats::Gaussians& gaussians) {
    stats::Gaussians noise{gaussians.deviation, gaussians.deviation};
    for (double& value : noise.mean) value *= (random() & 1U) != 0 ? 1 : -1;
    return noise;
  };
  const std::vector<double>& cpu_seconds = design_.cpu_seconds_of_path;
  std::vector<PowerWeights::ErrorDraws> errors(cpu_seconds.size());
  for (std::size_t draw = 0; draw < PowerWeights::error_draw_count; ++draw) {
    const stats::Gaussians prior = noise_of(prior_);
    std::vector<double> x(x_.size());
    stats::solve_ridge(design_.matrix, noise_of(rows_), prior, x);
    // An error that all paths share cancels, because measured energy is what gets divided.
    double shared_joules = 0;
    double total_seconds = 1e-12;
    for (std::size_t path = 0; path < errors.size(); ++path) {
      shared_joules += design_.path_watts(path, x) * cpu_seconds[path];
      total_seconds += cpu_seconds[path];
    }
    for (std::size_t path = 0; path < errors.size(); ++path) {
      errors[path][draw] = static_cast<float>(design_.path_watts(path, x) - shared_joules / total_seconds);
    }
  }
  return errors;
}

}  // namespace joules::attribute
