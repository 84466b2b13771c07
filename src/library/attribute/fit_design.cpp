#include "attribute/fit_design.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "stats/moments.hpp"

namespace joules::attribute {
namespace {

// Less time than this says nothing about a power, and its column would only slow the fit.
constexpr double least_cpu_seconds_for_a_column = 0.003;

// A rarer path that comes out negative is only noise, which the split cuts off.
constexpr double busy_path_share = 0.02;

// A number of busy CPUs over time.
class Load {
 public:
  void add(double cpu_seconds, double seconds) {
    values_.push_back(cpu_seconds / seconds);
    cpu_seconds_ += cpu_seconds;
    seconds_ += seconds;
  }
  double mean() const { return cpu_seconds_ / seconds_; }

  // Whether it varies by more than its clock's noise. Fitting to noise would find a power of zero.
  bool varies() const {
    const auto count = static_cast<double>(values_.size());
    double squares = 0;
    double far_out = 0;
    for (const double value : values_) {
      squares += (value - mean()) * (value - mean());
      far_out += std::abs(value - mean()) > 0.4 ? 1 : 0;
    }
    return count > 3 && (std::sqrt(squares / count) > 0.12 || far_out >= std::max(3.0, count / 100));
  }

 private:
  std::vector<double> values_;
  double cpu_seconds_ = 0;
  double seconds_ = 0;
};

}  // namespace

FitDesign::FitDesign(std::span<const Block> blocks, std::span<const std::uint32_t> leaf_of_path) {
  assign_columns(blocks, leaf_of_path);

  Load program;
  Load others;
  Load power;
  std::vector<double> block_watts;
  for (const Block& block : blocks) {
    double block_joules = 0;
    for (const Window& window : block.windows) {
      program.add(window.program_cpu_seconds() + window.profiler_cpu_seconds, window.seconds());
      block_joules += window.joules;
    }
    others.add(block.other_cpu_seconds, block.seconds);
    power.add(block_joules, block.seconds);
    block_watts.push_back(block_joules / block.seconds);
  }
  mean_watts = power.mean();
  low_watts = std::min(mean_watts, stats::percentile(std::move(block_watts), 0.1));
  busy_cpus = program.mean() + others.mean();
  others_vary = others.varies();
  const bool program_varies = program.varies();

  std::uint32_t block_column = first_block_column;
  for (const Block& block : blocks) {
    const double other_cpus = others_vary ? block.other_cpu_seconds / block.seconds : others.mean();
    for (const Window& window : block.windows) {
      const double own_seconds = program_varies ? window.program_cpu_seconds() + window.profiler_cpu_seconds
                                                : program.mean() * window.seconds();
      matrix.add(static_column, window.seconds());
      matrix.add(mean_column, own_seconds + other_cpus * window.seconds());
      matrix.add(other_column, other_cpus * window.seconds());
      matrix.add(block_column, window.seconds());
      add_activities(window);
      matrix.end_row();
      joules.push_back(window.joules);
      seconds.push_back(window.seconds());
    }
    ++block_column;
  }
  add_path_rows();
}

void FitDesign::add_path_rows() {
  const double all_seconds = std::accumulate(cpu_seconds_of_path.begin(), cpu_seconds_of_path.end(), 0.0);
  for (std::size_t path = 0; path < cpu_seconds_of_path.size(); ++path) {
    if (cpu_seconds_of_path[path] <= busy_path_share * all_seconds) continue;
    for (const std::uint32_t column : {mean_column, leaf_column_of_path[path], own_column_of_path[path]}) {
      if (column != no_column) matrix.add(column, 1);
    }
    matrix.end_row();
  }
}

void FitDesign::assign_columns(std::span<const Block> blocks, std::span<const std::uint32_t> leaf_of_path) {
  const std::size_t path_count = leaf_of_path.size();
  cpu_seconds_of_path.assign(path_count, 0);
  struct Leaf {
    double cpu_seconds = 0;
    std::uint32_t column = no_column;
  };
  std::unordered_map<std::uint32_t, Leaf> leaves;
  for (const Block& block : blocks) {
    for (const Window& window : block.windows) {
      for (const Activity& activity : window.activities)
        cpu_seconds_of_path[activity.path] += activity.cpu_seconds;
    }
  }
  for (std::size_t path = 0; path < path_count; ++path)
    leaves[leaf_of_path[path]].cpu_seconds += cpu_seconds_of_path[path];

  column_count = first_leaf_column;
  for (std::size_t path = 0; path < path_count; ++path) {
    Leaf& leaf = leaves[leaf_of_path[path]];
    if (leaf.column == no_column && leaf.cpu_seconds >= least_cpu_seconds_for_a_column)
      leaf.column = column_count++;
    leaf_column_of_path.push_back(leaf.column);
  }
  first_path_column = column_count;
  for (std::size_t path = 0; path < path_count; ++path) {
    const double own = cpu_seconds_of_path[path];
    const double rest_of_leaf = leaves[leaf_of_path[path]].cpu_seconds - own;
    const bool stands_apart = std::min(own, rest_of_leaf) >= least_cpu_seconds_for_a_column;
    own_column_of_path.push_back(stands_apart ? column_count++ : no_column);
  }
  first_block_column = column_count;
  column_count += static_cast<std::uint32_t>(blocks.size());
}

void FitDesign::add_activities(const Window& window) {
  std::vector<std::pair<std::uint32_t, double>> entries;
  for (const Activity& activity : window.activities) {
    for (const std::uint32_t column :
         {leaf_column_of_path[activity.path], own_column_of_path[activity.path]}) {
      if (column != no_column) entries.emplace_back(column, activity.cpu_seconds);
    }
  }
  std::sort(entries.begin(), entries.end());
  double sum = 0;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    sum += entries[i].second;
    if (i + 1 == entries.size() || entries[i + 1].first != entries[i].first)
      matrix.add(entries[i].first, std::exchange(sum, 0));
  }
}

double FitDesign::path_watts(std::size_t path, std::span<const double> x) const {
  double watts = x[mean_column];
  for (const std::uint32_t column : {leaf_column_of_path[path], own_column_of_path[path]}) {
    if (column != no_column) watts += x[column];
  }
  return watts;
}

}  // namespace joules::attribute
