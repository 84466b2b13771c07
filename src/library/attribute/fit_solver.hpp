#pragma once

#include <vector>

#include "attribute/fit_design.hpp"
#include "attribute/power_weights.hpp"

namespace joules::attribute {

/// Solves a FitDesign in rounds. Each re-estimates the noise and the spread of the powers, and gives back
/// more of the contrast that sampling noise took.
class FitSolver {
 public:
  /// The design must have energy in it, and outlive the solver.
  FitSolver(const FitDesign& design, double baseline_watts);

  PowerWeights weights() const;
  /// The variance of each contrast's energy about the fit.
  const std::vector<double>& variances() const { return variances_; }
  /// The prior of the last round.
  const stats::Gaussians& prior() const { return prior_; }
  /// The powers, by column.
  const std::vector<double>& solution() const { return x_; }
  /// The draws overstate the noise where calls last about a sample's period, but it cannot be more than the
  /// fit leaves unexplained.
  double real_share_of_drawn_noise() const;
  /// The share of the power's slow variation that neither the fit nor sampling explains.
  double misfit() const;

 private:
  void set_priors();
  void estimate_noise();
  void estimate_spreads();
  void pin_negative_powers();
  void give_back_contrast(const std::vector<double>& flattened);
  /// The sum over the contrasts of their squared joules, each in units of its deviation.
  double weighted_squares(const stats::SparseMatrix& seconds, std::span<const double> watts) const;

  const FitDesign& design_;
  double baseline_watts_;
  double typical_cpu_watts_ = 0;
  std::vector<double> variances_;
  stats::Gaussians rows_;
  stats::Gaussians prior_;
  std::vector<double> x_;
};

/// The rows' distributions, given the variance of each contrast. No path is held at 0.
stats::Gaussians row_gaussians(const FitDesign& design, const std::vector<double>& variances);

/// Noise in the CPU times pulls least squares from `x` toward 0. This moves the prior's mean so that it
/// pulls back, `factor` times as hard.
void offset_flattening(const FitDesign& design, const stats::Gaussians& rows, std::span<const double> x,
                       double factor, stats::Gaussians& prior);

}  // namespace joules::attribute
