#pragma once

#include <span>
#include <vector>

#include "attribute/fit_design.hpp"
#include "attribute/power_weights.hpp"

namespace joules::attribute {

/// Solves a FitDesign in rounds, each of which re-estimates the noise and the spread of the powers.
class FitSolver {
 public:
  /// The design must have energy in it, and outlive the solver.
  FitSolver(const FitDesign& design, std::span<const Block> blocks, double baseline_watts);

  PowerWeights weights() const;
  std::vector<PowerWeights::ErrorDraws> draw_errors() const;

 private:
  void set_priors();
  void estimate_noise();
  void estimate_spreads();
  void pin_negative_powers();

  const FitDesign& design_;
  std::span<const Block> blocks_;
  double baseline_watts_;
  double typical_cpu_watts_ = 0;
  stats::Gaussians rows_;
  stats::Gaussians prior_;
  std::vector<double> x_;
};

}  // namespace joules::attribute
