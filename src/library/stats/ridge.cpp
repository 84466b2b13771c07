#include "stats/ridge.hpp"

#include <numeric>

namespace joules::stats {
namespace {

constexpr int max_iterations = 150;
// In squared standard deviations: far below anything that the data can tell.
constexpr double negligible_gain = 1e-4;

double dot(const std::vector<double>& a, const std::vector<double>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

std::vector<double> precisions(const Gaussians& gaussians) {
  std::vector<double> result = gaussians.deviation;
  for (double& value : result) value = 1 / (value * value);
  return result;
}

}  // namespace

void solve_ridge(const SparseMatrix& matrix, const Gaussians& rows, const Gaussians& prior,
                 std::vector<double>& x) {
  const std::vector<double> row_precision = precisions(rows);
  const std::vector<double> prior_precision = precisions(prior);
  const std::size_t size = x.size();

  std::vector<double> diagonal = prior_precision;
  std::vector<double> residual(size);
  for (std::size_t j = 0; j < size; ++j) residual[j] = prior_precision[j] * (prior.mean[j] - x[j]);
  for (std::size_t i = 0; i < matrix.row_count(); ++i) {
    const double error = row_precision[i] * (rows.mean[i] - matrix.row_times(i, x));
    for (const auto& [column, value] : matrix.row(i)) {
      residual[column] += value * error;
      diagonal[column] += row_precision[i] * value * value;
    }
  }

  std::vector<double> direction(size);
  std::vector<double> scaled(size);
  std::vector<double> product(size);
  double previous_norm = 1;
  int negligible_steps = 0;
  for (int iteration = 0; iteration < max_iterations && negligible_steps < 5; ++iteration) {
    for (std::size_t j = 0; j < size; ++j) scaled[j] = residual[j] / diagonal[j];
    const double norm = dot(residual, scaled);
    for (std::size_t j = 0; j < size; ++j) {
      direction[j] = scaled[j] + norm / previous_norm * direction[j];
      product[j] = prior_precision[j] * direction[j];
    }
    for (std::size_t i = 0; i < matrix.row_count(); ++i) {
      const double along = row_precision[i] * matrix.row_times(i, direction);
      for (const auto& [column, value] : matrix.row(i)) product[column] += value * along;
    }
    const double curvature = dot(direction, product);
    if (norm <= 0 || curvature <= 0) return;
    const double step = norm / curvature;
    for (std::size_t j = 0; j < size; ++j) {
      x[j] += step * direction[j];
      residual[j] -= step * product[j];
    }
    negligible_steps = step * norm < negligible_gain ? negligible_steps + 1 : 0;
    previous_norm = norm;
  }
}

}  // namespace joules::stats
