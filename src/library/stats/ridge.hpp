#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace joules::stats {

class SparseMatrix {
 public:
  struct Entry {
    std::uint32_t column;
    float value;
  };

  void add(std::uint32_t column, double value) { entries_.push_back({column, static_cast<float>(value)}); }
  void end_row() { row_ends_.push_back(static_cast<std::uint32_t>(entries_.size())); }

  std::size_t row_count() const { return row_ends_.size(); }
  std::span<const Entry> row(std::size_t index) const {
    const std::uint32_t begin = index == 0 ? 0 : row_ends_[index - 1];
    return std::span(entries_).subspan(begin, row_ends_[index] - begin);
  }
  double row_times(std::size_t index, std::span<const double> x) const {
    double sum = 0;
    for (const Entry& entry : row(index)) sum += entry.value * x[entry.column];
    return sum;
  }

 private:
  std::vector<Entry> entries_;
  std::vector<std::uint32_t> row_ends_;
};

/// Independent normal distributions: of the observations, or the prior of the unknowns.
struct Gaussians {
  std::vector<double> mean;
  std::vector<double> deviation;
};

/// The x that minimises  sum ((matrix x - rows.mean) / rows.deviation)^2 + sum ((x - prior.mean) /
/// prior.deviation)^2, by conjugate gradients from `x`. All deviations must be positive.
void solve_ridge(const SparseMatrix& matrix, const Gaussians& rows, const Gaussians& prior,
                 std::vector<double>& x);

}  // namespace joules::stats
