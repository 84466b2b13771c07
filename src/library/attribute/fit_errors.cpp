#include "attribute/fit_errors.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <random>

#include "attribute/ledger.hpp"

namespace joules::attribute {
namespace {

// Callers of one leaf, and tasks, are expected to differ this much, as a share of how much leaves do.
constexpr double path_spread_share = 0.7;
// Static power that nothing shows lies anywhere between 0 and the lowest power seen.
constexpr double static_spread = 0.3;
// The real sampling noise may be this many times as much as its draws show.
constexpr double noise_excess = 1.1;
// If the sum over threads explained nothing, the differences that it found would be off by this share.
constexpr double stretch_at_full_misfit = 0.5;
// Less than this is the rounding of their clock.
constexpr double least_steady_neighbour_cpus = 0.15;
// The share of an error by which the weights are moved to find its effect, so that few reach 0.
constexpr double nudge = 0.25;

double watts_per_busy_cpu(const MachineLoad& load, const PowerWeights& weights) {
  const double dynamic_watts = (load.mean_watts - weights.static_watts) / std::max(load.busy_cpus(), 1e-9);
  const double sharing_cpus = std::max(1.0, load.busy_cpus());
  const double static_watts = std::isnan(weights.baseline_watts) ? weights.static_watts / sharing_cpus : 0;
  // On a machine that is nearly idle, the division above is mostly noise.
  const double low_watts = 0.05 * load.mean_watts / sharing_cpus;
  return std::max(low_watts,
                  std::min(dynamic_watts, std::max(2 * weights.mean_watts, load.mean_watts)) + static_watts);
}

class ErrorSimulation {
 public:
  ErrorSimulation(const FitDesign& design, const FitSolver& solver, double cpu_watts, bool has_baseline)
      : design_(design),
        variances_(solver.variances()),
        spreads_(solver.prior().deviation),
        noise_share_(solver.real_share_of_drawn_noise()) {
    const double spread_watts = real_power_spread * cpu_watts;
    const auto first_path = spreads_.begin() + design.columns.paths.first_member;
    std::fill(spreads_.begin() + FitColumns::other_column, first_path, spread_watts);
    std::fill(first_path, spreads_.end(), path_spread_share * spread_watts);
    if (!has_baseline) spreads_[FitColumns::static_column] = static_spread * design.load.mean_watts;
    spreads_[FitColumns::mean_column] = 2 * cpu_watts;
    spreads_[FitColumns::other_column] *= std::sqrt(2.0);

    // With powers that far apart, sampling would disturb each contrast more than it does in this run.
    std::vector<double> variances = variances_;
    for (std::size_t row = 0; row < variances.size(); ++row)
      variances[row] += noise_share_ * spread_watts * spread_watts * design.contrasts[row].noise_squares;
    rows_ = row_gaussians(design, variances);
    for (std::size_t column = 0; column < spreads_.size(); ++column) column_signs_.push_back(random_sign());
  }

  double random_sign() { return (random_() & 1U) != 0 ? 1 : -1; }

  std::vector<double> draw_powers(std::size_t draw) const {
    std::vector<double> watts = spreads_;
    for (std::size_t column = 0; column < watts.size(); ++column)
      watts[column] *= column_signs_[column] * PowerErrors::sign_in_draw(column, draw);
    return watts;
  }

  // The error of a fit whose prior, flattening and noise all pull it from `truth`, and which then offsets the
  // flattening once.
  std::vector<double> fit_error(const std::vector<double>& truth) {
    stats::Gaussians prior{truth, spreads_};
    for (double& watts : prior.mean) watts = -watts;
    offset_flattening(design_, rows_, truth, -noise_excess * noise_share_, prior);
    std::fill(rows_.mean.begin(), rows_.mean.end(), 0);
    for (std::size_t row = 0; row < variances_.size(); ++row)
      rows_.mean[row] = random_sign() * std::sqrt(variances_[row]);
    std::vector<double> error(truth.size());
    stats::solve_ridge(design_.matrix, rows_, prior, error);

    std::vector<double> fitted = truth;
    for (std::size_t column = 0; column < fitted.size(); ++column) fitted[column] += error[column];
    offset_flattening(design_, rows_, fitted, noise_share_, prior);
    stats::solve_ridge(design_.matrix, rows_, prior, error);
    return error;
  }

 private:
  const FitDesign& design_;
  const std::vector<double>& variances_;
  std::vector<double> spreads_;
  double noise_share_;
  stats::Gaussians rows_;
  std::mt19937_64 random_{1};
  std::vector<double> column_signs_;
};

PowerWeights nudged(PowerWeights weights, const FitColumns& columns, const std::vector<double>& error) {
  weights.static_watts += nudge * error[FitColumns::static_column];
  weights.mean_watts += nudge * error[FitColumns::mean_column];
  weights.other_watts += nudge * (error[FitColumns::mean_column] + error[FitColumns::other_column]);
  for (std::size_t path = 0; path < weights.path_watts.size(); ++path)
    weights.path_watts[path] += nudge * columns.path_watts(path, error);
  for (std::size_t task = 0; task < weights.task_watts.size(); ++task)
    weights.task_watts[task] += nudge * columns.tasks.watts(task, error);
  return weights;
}

Ledger divide_all(std::span<const Block> blocks, const PowerWeights& weights) {
  Ledger ledger;
  for (const Block& block : blocks) {
    const std::vector<WindowShares> shares = split(block, weights);
    for (std::size_t i = 0; i < shares.size(); ++i) ledger.add(block.windows[i], shares[i]);
  }
  return ledger;
}

// Nothing shows the power of what other processes never stop doing, however well the rest of it was fitted.
double steady_neighbour_margin_joules(const MachineLoad& load, const Ledger& ledger) {
  const double steady_cpus = load.steady_other_cpus;
  if (steady_cpus < least_steady_neighbour_cpus) return 0;
  const double shared_joules = ledger.program + ledger.other * steady_cpus / load.other_cpus;
  const auto error_joules = [&](double ratio) {
    return std::abs(ledger.program - shared_joules * load.own_cpus / (load.own_cpus + ratio * steady_cpus));
  };
  return std::max(error_joules(real_power_ratio), error_joules(1 / real_power_ratio));
}

// Sets one draw of the errors of the paths' powers, or of what the tasks add to them.
void set_draw(const GroupedColumns& members, std::size_t draw, const std::vector<double>& truth,
              const std::vector<double>& error, const std::function<double(std::size_t)>& unknown_watts,
              std::vector<PowerErrors>& errors) {
  for (std::size_t member = 0; member < errors.size(); ++member) {
    const double own_watts = unknown_watts(member);
    errors[member].fitted[draw] = static_cast<float>(members.watts(member, error) + own_watts);
    errors[member].unfitted[draw] = static_cast<float>(own_watts - members.watts(member, truth));
  }
}

// A path's energy also has the errors of the tasks that ran it, and a task's those of its paths. Where the
// two always go together, errors that are large in each cancel in the sum.
void add_each_others_errors(std::span<const Block> blocks, const FitColumns& columns, PowerWeights& weights) {
  const std::vector<PowerErrors> of_paths = weights.path_errors_watts;
  const std::vector<PowerErrors> of_tasks = weights.task_errors_watts;
  const auto share = [](const Activity& activity, double whole_seconds) {
    return activity.cpu_seconds / std::max({whole_seconds, activity.cpu_seconds, 1e-12});
  };
  for (const Block& block : blocks) {
    for (const Window& window : block.windows) {
      for (const Activity& each : window.activities) {
        if (each.task >= of_tasks.size()) continue;
        weights.path_errors_watts[each.path].add(of_tasks[each.task],
                                                 share(each, columns.paths.cpu_seconds[each.path]));
        weights.task_errors_watts[each.task].add(of_paths[each.path],
                                                 share(each, columns.tasks.cpu_seconds[each.task]));
      }
    }
  }
}

// An error that all share cancels, because measured energy is what gets divided.
void remove_shared_error(const std::vector<double>& cpu_seconds, std::vector<PowerErrors>& errors) {
  const double all_seconds = std::accumulate(cpu_seconds.begin(), cpu_seconds.end(), 1e-12);
  PowerErrors shared;
  for (std::size_t member = 0; member < errors.size(); ++member)
    shared.add(errors[member], cpu_seconds[member] / all_seconds);
  for (PowerErrors& of_member : errors) of_member.add(shared, -1);
}

}  // namespace

void draw_errors(const FitDesign& design, const FitSolver& solver, std::span<const Block> blocks,
                 PowerWeights& weights) {
  const FitColumns& columns = design.columns;
  const double cpu_watts = watts_per_busy_cpu(design.load, weights);
  ErrorSimulation simulation(design, solver, cpu_watts, !std::isnan(weights.baseline_watts));
  const Ledger ledger = divide_all(blocks, weights);
  std::vector<PowerErrors> path_errors(columns.paths.columns.size());
  std::vector<PowerErrors> task_errors(columns.tasks.columns.size());
  // A path or a task that is too rare for a column keeps all of its error.
  const auto unknown_watts = [&](bool is_fitted) {
    return is_fitted ? 0 : simulation.random_sign() * real_power_spread * cpu_watts;
  };
  const auto of_path = [&](std::size_t path) {
    return unknown_watts(columns.paths.of(path)[0] != GroupedColumns::none);
  };
  const auto of_task = [&](std::size_t task) {
    return unknown_watts(columns.tasks.cpu_seconds[task] >= least_task_seconds);
  };
  const double misfit_stretch = stretch_at_full_misfit * solver.misfit();
  double program_squares = 0;
  for (std::size_t draw = 0; draw < PowerErrors::draw_count; ++draw) {
    const std::vector<double> truth = simulation.draw_powers(draw);
    std::vector<double> error = simulation.fit_error(truth);
    // What the sum over threads cannot explain, such as a power limit, may have flattened all that it found.
    const double stretch = simulation.random_sign() * misfit_stretch;
    for (std::size_t column = FitColumns::other_column; column < error.size(); ++column)
      error[column] += stretch * solver.solution()[column];
    set_draw(columns.paths, draw, truth, error, of_path, path_errors);
    set_draw(columns.tasks, draw, truth, error, of_task, task_errors);
    const double change_joules = divide_all(blocks, nudged(weights, columns, error)).program - ledger.program;
    program_squares += std::pow(change_joules / nudge, 2);
  }
  weights.path_errors_watts = std::move(path_errors);
  weights.task_errors_watts = std::move(task_errors);
  add_each_others_errors(blocks, columns, weights);
  remove_shared_error(columns.paths.cpu_seconds, weights.path_errors_watts);
  remove_shared_error(columns.tasks.cpu_seconds, weights.task_errors_watts);

  // The profiler's own power is never fitted, and other processes' clock is a step off at either end.
  const double fit_margin_joules =
      deviations_in_margin * std::sqrt(program_squares / PowerErrors::draw_count);
  const double margin_joules =
      std::max(fit_margin_joules, steady_neighbour_margin_joules(design.load, ledger)) + ledger.profiler +
      other_clock_step_seconds * cpu_watts;
  const double most_joules = std::max(ledger.program, ledger.cpu_joules() - ledger.program);
  weights.program_margin_share = std::min(margin_joules, most_joules) / ledger.cpu_joules();
}

}  // namespace joules::attribute
