#include "attribute/fit_design.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "attribute/contrasts.hpp"
#include "stats/moments.hpp"

namespace joules::attribute {
namespace {

// A rarer path that comes out negative is only noise, which the split cuts off.
constexpr double busy_path_share = 0.02;

// A contrast is judged together with this many of its scale on either side, so that one part of a run may
// vary at another scale than the next.
constexpr std::size_t judged_neighbours = 16;
// Variation counts as real only beyond this many standard deviations of what noise alone would show.
constexpr double chance_deviations = 3.3;
constexpr double least_reliability = 0.05;

// For each scale, the share of each column's variation over the whole run that is noise. Without it, short
// calls would pass for reliable wherever long phases of other functions are their neighbours.
class NoiseShares {
 public:
  explicit NoiseShares(std::size_t column_count) : column_count_(column_count) {}

  void add(std::size_t scale, const Stretch& contrast) {
    if (scale >= squares_.size()) squares_.resize(scale + 1, std::vector<Squares>(column_count_));
    for (const ColumnTime& time : contrast.times) {
      squares_[scale][time.column].seen += time.seconds * time.seconds;
      squares_[scale][time.column].noise += time.noise_seconds * time.noise_seconds;
    }
  }

  /// The mean over the columns in which this contrast has its noise.
  double of(std::size_t scale, const Stretch& contrast) const {
    double sum = 0;
    double weights = 1e-30;
    for (const ColumnTime& time : contrast.times) {
      const Squares& column = squares_[scale][time.column];
      const double weight = time.noise_seconds * time.noise_seconds;
      if (weight > 0) sum += weight * column.noise / std::max(column.seen, column.noise);
      weights += weight;
    }
    return sum / weights;
  }

  /// The number of directions in which noise spreads, by its squares in each column. A path counts in two.
  double dimensions() const {
    std::vector<double> by_column(column_count_);
    for (const std::vector<Squares>& of_scale : squares_) {
      for (std::size_t column = 0; column < column_count_; ++column)
        by_column[column] += of_scale[column].noise;
    }
    const double sum = std::accumulate(by_column.begin(), by_column.end(), 0.0);
    const double squares = std::inner_product(by_column.begin(), by_column.end(), by_column.begin(), 0.0);
    return squares > 0 ? std::max(1.0, sum * sum / squares / 2) : 1;
  }

 private:
  struct Squares {
    double seen = 0;
    double noise = 0;
  };
  std::size_t column_count_;
  std::vector<std::vector<Squares>> squares_;
};

// By scale, and then in the order of time.
std::vector<std::vector<double>> find_reliabilities(std::span<const Block> blocks, const FitColumns& columns,
                                                    const MachineLoad& load, NoiseShares& noise_shares) {
  std::vector<std::vector<double>> squares;
  std::vector<std::vector<double>> noise_squares;
  for_each_contrast(blocks, columns, load, [&](std::size_t scale, const Stretch& contrast) {
    squares.resize(std::max(squares.size(), scale + 1));
    noise_squares.resize(squares.size());
    noise_squares[scale].push_back(contrast.noise_squares);
    noise_shares.add(scale, contrast);
    double& sum = squares[scale].emplace_back();
    for (const ColumnTime& time : contrast.times) sum += time.seconds * time.seconds;
  });
  const double dimensions = noise_shares.dimensions();
  std::vector<std::vector<double>> reliabilities(squares.size());
  for (std::size_t scale = 0; scale < squares.size(); ++scale) {
    const std::vector<double> seen = stats::moving_means(squares[scale], judged_neighbours);
    const std::vector<double> noise = stats::moving_means(noise_squares[scale], judged_neighbours);
    const auto count = static_cast<double>(std::min(seen.size(), 2 * judged_neighbours + 1));
    // Wilson and Hilferty's quantile of a mean of squares.
    const double ninths = 2 / (9 * count * dimensions);
    const double chance = std::pow(1 - ninths + chance_deviations * std::sqrt(ninths), 3);
    for (std::size_t i = 0; i < seen.size(); ++i)
      reliabilities[scale].push_back(seen[i] > 0 ? 1 - chance * noise[i] / seen[i] : 0);
  }
  return reliabilities;
}

}  // namespace

FitDesign::FitDesign(std::span<const Block> blocks, const Likeness& likeness, Rows rows)
    : columns(blocks, likeness), load(blocks) {
  NoiseShares noise_shares(columns.count());
  const std::vector<std::vector<double>> reliabilities =
      find_reliabilities(blocks, columns, load, noise_shares);
  rows_of_scale.resize(reliabilities.size());
  std::vector<std::size_t> seen(reliabilities.size());
  const Stretch total =
      for_each_contrast(blocks, columns, load, [&](std::size_t scale, const Stretch& contrast) {
        const double reliability =
            std::min(reliabilities[scale][seen[scale]++],
                     1 - least_variation_over_noise * noise_shares.of(scale, contrast));
        if (reliability < least_reliability || rows == Rows::total_only) return;
        rows_of_scale[scale].push_back(static_cast<std::uint32_t>(contrasts.size()));
        contrasts.push_back({contrast.joules, contrast.seconds, reliability, contrast.noise_squares});
        for (const ColumnTime& time : contrast.times) {
          matrix.add(time.column, time.seconds);
          if (time.noise_seconds != 0) noise.add(time.column, time.noise_seconds);
        }
        matrix.end_row();
        noise.end_row();
      });
  total_joules = total.joules;
  matrix.add(FitColumns::static_column, total.seconds);
  for (const ColumnTime& time : total.times) matrix.add(time.column, time.seconds);
  matrix.end_row();
  add_path_rows(blocks);
}

// The power that is held is the one that the path really has, with what its tasks add.
void FitDesign::add_path_row(std::uint32_t path, const std::map<std::uint32_t, double>& seconds_by_task) {
  double seconds = 0;
  for (const auto& [task, its_seconds] : seconds_by_task) seconds += its_seconds;
  std::map<std::uint32_t, double> row = {{FitColumns::mean_column, 1}};
  for (const std::uint32_t column : columns.paths.of(path)) row[column] = 1;
  for (const auto& [task, its_seconds] : seconds_by_task) {
    for (const std::uint32_t column : columns.tasks.of(task)) row[column] += its_seconds / seconds;
  }
  row.erase(GroupedColumns::none);
  for (const auto& [column, value] : row) matrix.add(column, value);
  matrix.end_row();
}

void FitDesign::add_path_rows(std::span<const Block> blocks) {
  const std::vector<double>& cpu_seconds = columns.paths.cpu_seconds;
  const double least_seconds = busy_path_share * std::accumulate(cpu_seconds.begin(), cpu_seconds.end(), 0.0);
  std::map<std::uint32_t, std::map<std::uint32_t, double>> busy_paths;
  for (const Block& block : blocks) {
    for (const Window& window : block.windows) {
      for (const Activity& each : window.activities) {
        if (cpu_seconds[each.path] > least_seconds) busy_paths[each.path][each.task] += each.cpu_seconds;
      }
    }
  }
  for (const auto& [path, seconds_by_task] : busy_paths) {
    add_path_row(path, seconds_by_task);
    for (const auto& [task, seconds] : seconds_by_task) {
      if (seconds > least_seconds && seconds_by_task.size() > 1) add_path_row(path, {{task, seconds}});
    }
  }
}

}  // namespace joules::attribute
