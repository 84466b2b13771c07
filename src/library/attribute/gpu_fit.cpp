#include "attribute/gpu_fit.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "attribute/gpu_mix.hpp"
#include "stats/moments.hpp"

namespace joules::attribute {
namespace {

// A GPU that has just worked rests at up to this much more than one that is about to: an RTX 4090 at 68 W
// against 52 W, and an RTX 3090 at 160 W against 127 W.
constexpr double warm_rest_excess = 0.35;
// Further from a kernel, the program may have no context on the GPU, which then rests much lower.
constexpr double most_seconds_after_a_kernel = 1;
// A sensor counts as seeing whole steps only if its blindness is surely below this.
constexpr double most_blindness_of_a_whole_sensor = 0.3;
// That takes so many windows in which a blind sensor would be off by this share.
constexpr std::size_t least_telling_windows = 12;
constexpr double least_telling_share = 0.01;
// In fewer windows, the kernels' own differences would pass for a neighbour.
constexpr std::size_t least_windows_to_find_a_neighbour = 30;
// Less than this above the kernels' power is what warmth and the clocks do.
constexpr double least_unexplained_share = 0.15;
constexpr std::size_t smoothed_neighbours = 2;
// Each fit knows more of what the sensor missed, and gives less of a neighbour's energy to the kernels.
constexpr int gpu_fit_rounds = 4;

double watts_of(const GpuWindow& window) { return window.joules / window.seconds(); }
bool is_busy(const GpuWindow& window) { return window.busy_seconds() > 0; }

// Power falls only some milliseconds after a kernel, so the window after one does not show rest.
bool is_quiet(const GpuPool& pool, std::size_t index) {
  return !is_busy(pool.windows[index]) && (index == 0 || !is_busy(pool.windows[index - 1]));
}

struct RestPower {
  double watts;
  double margin_watts;
};

// Another process can only add power, so the lowest of several estimates is taken. All are from near the
// kernels, because an H100 rests at 72 W until a program has a context on it, and then at 122 W.
RestPower find_rest(const GpuPool& pool) {
  double before_kernels = pool.start_watts;
  std::vector<double> after_kernels;
  std::vector<double> near_kernels;
  std::vector<double> all;
  std::optional<std::int64_t> kernel_ns;
  for (std::size_t index = 0; index < pool.windows.size(); ++index) {
    const GpuWindow& window = pool.windows[index];
    if (is_busy(window)) kernel_ns = window.end_ns;
    if (window.joules <= 0) continue;
    const double watts = all.emplace_back(watts_of(window));
    if (!kernel_ns) before_kernels = watts;
    if (!kernel_ns || static_cast<double>(window.start_ns - *kernel_ns) * 1e-9 > most_seconds_after_a_kernel)
      continue;
    near_kernels.push_back(watts);
    if (is_quiet(pool, index)) after_kernels.push_back(watts);
  }
  const double low_watts = stats::percentile(kernel_ns ? near_kernels : all, 0.1);
  std::vector<double> estimates;
  if (const double watts = kernel_ns ? before_kernels : pool.start_watts; watts > 0)
    estimates.push_back(watts);
  if (!after_kernels.empty()) estimates.push_back(stats::percentile(after_kernels, 0.25));
  if (estimates.empty() && kernel_ns) return {low_watts / 2, low_watts / 2};
  if (estimates.empty()) estimates = {low_watts};
  // A reading from before the start may still hold an earlier program's work.
  estimates.front() = std::min(estimates.front(), low_watts);
  const auto [lowest, highest] = std::minmax_element(estimates.begin(), estimates.end());
  return {*lowest, std::max(warm_rest_excess * *lowest, *highest - *lowest)};
}

// The standard deviation of what changes from one value to the next, which leaves slow changes out.
double quick_deviation(const std::vector<double>& values) {
  constexpr double median_change_in_deviations = 0.954;
  std::vector<double> changes;
  for (std::size_t i = 1; i < values.size(); ++i) changes.push_back(std::abs(values[i] - values[i - 1]));
  return stats::percentile(changes, 0.5) / median_change_in_deviations;
}

}  // namespace

GpuFit::GpuFit(const GpuPool& pool, const std::vector<std::uint32_t>& kernel_of_site, Attribution attribution)
    : pool_(pool), is_by_time_(attribution == Attribution::time), unexplained_joules_(pool.windows.size()) {
  const RestPower rest = find_rest(pool);
  rest_watts_ = rest.watts;
  rest_margin_watts_ = rest.margin_watts;
  for (const std::uint32_t kernel : kernel_of_site) kernel_of_path_.insert(kernel_of_path_.end(), 2, kernel);
  for (std::size_t index = 0; index < pool.windows.size(); ++index) {
    const GpuWindow& window = pool.windows[index];
    if (is_busy(window) && window.joules > 0) busy_.push_back(index);
    if (is_quiet(pool, index) && watts_of(window) > (1 + warm_rest_excess) * rest_watts_)
      unexplained_joules_[index] = window.joules - rest_watts_ * window.seconds();
  }
  weights_.static_watts = rest_watts_;
  if (busy_.empty()) return;
  fits_whole_steps_ = keeps_changing(pool, busy_);
  for (int round = 0; round < gpu_fit_rounds; ++round) {
    fit(false);
    judge_sensor();
    if (round > 0) find_unexplained_beside_kernels();
  }
  fit(true);
}

double GpuFit::unseen_margin_joules() const {
  std::map<std::uint32_t, double> unseen_seconds;
  for (const std::size_t index : busy_) {
    for (const GpuActivity& each : pool_.windows[index].activities)
      unseen_seconds[each.site] += each.shared_seconds - each.seen_seconds;
  }
  double squares = 0;
  for (const auto& [site, seconds] : unseen_seconds) squares += seconds * seconds;
  const double spread_watts = real_power_spread * (rest_watts_ + weights_.mean_watts);
  return fits_whole_steps_ ? 0 : deviations_in_margin * spread_watts * std::sqrt(squares);
}

Window GpuFit::to_window(std::size_t index, Time time) const {
  const GpuWindow& own = pool_.windows[index];
  Window window{own.start_ns, own.end_ns, own.joules - unexplained_joules_[index]};
  for (const GpuActivity& each : own.activities) {
    if (each.shared_seconds <= 0) continue;
    const std::uint32_t overlap = each.is_overlapped && !is_by_time_ ? 1 : 0;
    const float noise_seconds =
        fits_whole_steps_ ? each.edge_seconds : each.seen_seconds - each.shared_seconds;
    window.activities.push_back({is_by_time_ ? 0 : 2 * each.site + overlap, each.*time, each.site, overlap});
    window.activities.back().noise_seconds = noise_seconds;
    window.running_seconds += each.*time;
  }
  return window;
}

double GpuFit::predict_joules(std::size_t index, Time time) const {
  const Window window = to_window(index, time);
  double joules = rest_watts_ * window.seconds();
  for (const Activity& activity : window.activities)
    joules += weights_.watts_of(activity) * activity.cpu_seconds;
  return joules;
}

double GpuFit::unseen_joules(std::size_t index) const {
  return predict_joules(index, &GpuActivity::shared_seconds) -
         predict_joules(index, &GpuActivity::seen_seconds);
}

double GpuFit::residual_watts(std::size_t index) const {
  const GpuWindow& window = pool_.windows[index];
  return (window.joules + blindness_ * unseen_joules(index) -
          predict_joules(index, &GpuActivity::shared_seconds)) /
         window.seconds();
}

Window GpuFit::explained_window(std::size_t index) const {
  Window window = to_window(index, &GpuActivity::shared_seconds);
  if (window.joules > 0) window.joules = std::max(0.0, window.joules + blindness_ * unseen_joules(index));
  for (Activity& activity : window.activities) activity.noise_seconds = 0;
  return window;
}

// A loop can keep step with a blind sensor, and then seems to have powers that it has not. So the end of each
// step is taken for a sample of it, which is right for either kind of sensor, unless that danger is ruled
// out.
void GpuFit::fit(bool with_errors) {
  Attributor attributor(
      {.baseline_watts = rest_watts_}, keep_none, [&] { return kernel_of_path_; }, {},
      [] { return std::vector<std::uint32_t>{0, 1}; });
  for (const std::size_t index : busy_) {
    Window window =
        to_window(index, fits_whole_steps_ ? &GpuActivity::shared_seconds : &GpuActivity::seen_seconds);
    if (fits_whole_steps_) window.joules += blindness_ * unseen_joules(index);
    const double seconds = window.seconds();
    attributor.add(Block{.windows = {std::move(window)}, .seconds = seconds, .is_timed = true});
  }
  attributor.fit(with_errors);
  weights_ = attributor.weights();
  // As on a CPU, what runs gets the static power too.
  weights_.static_watts = rest_watts_;
  weights_.baseline_watts = NAN;
}

// Regresses the readings on what a blind sensor would miss. Changes between windows leave a neighbour out.
void GpuFit::judge_sensor() {
  double xx = 0;
  double xy = 0;
  double yy = 0;
  std::size_t telling_count = 0;
  double previous_x = NAN;
  double previous_y = NAN;
  for (const std::size_t index : busy_) {
    const double seconds = pool_.windows[index].seconds();
    const double x = unseen_joules(index) / seconds;
    const double y = blindness_ * x - residual_watts(index) + unexplained_joules_[index] / seconds;
    const double dx = x - std::exchange(previous_x, x);
    const double dy = y - std::exchange(previous_y, y);
    if (std::isnan(dx)) continue;
    telling_count += std::abs(dx) > least_telling_share * watts_of(pool_.windows[index]) ? 1 : 0;
    xx += dx * dx;
    xy += dx * dy;
    yy += dy * dy;
  }
  if (telling_count < least_telling_windows) return;
  const double slope = xy / xx;
  const double deviation =
      std::sqrt(std::max(0.0, yy - slope * xy) / xx / static_cast<double>(telling_count));
  const double most_slope = slope + deviations_in_margin * deviation;
  // In a loop, whatever the fit leaves over repeats too, and may give any slope unless it is small.
  const double most_blindness = fits_whole_steps_ ? most_slope : std::max(most_slope, std::sqrt(yy / xx));
  const bool is_whole = most_blindness < most_blindness_of_a_whole_sensor;
  fits_whole_steps_ |= is_whole;
  if (fits_whole_steps_) blindness_ = is_whole ? 0 : std::min(1.0, most_slope);
}

// A neighbour shows as stretches that lie well above the lowest level of what the fit leaves over.
void GpuFit::find_unexplained_beside_kernels() {
  std::vector<double> residuals;
  stats::Moments watts;
  stats::Moments unseen_share;
  for (const std::size_t index : busy_) {
    const GpuWindow& window = pool_.windows[index];
    residuals.push_back(residual_watts(index));
    watts.add(watts_of(window));
    double seconds = 0;
    for (const GpuActivity& each : window.activities)
      seconds += std::abs(each.seen_seconds - each.shared_seconds);
    unseen_share.add(fits_whole_steps_ ? 0 : seconds / window.seconds());
  }
  const std::vector<double> smooth = stats::moving_medians(residuals, smoothed_neighbours);
  const double least_watts = std::max(3 * quick_deviation(residuals), least_unexplained_share * watts.mean());
  const double limit_watts = stats::percentile(smooth, 0.15) + least_watts;
  std::vector<double> usual = smooth;
  std::erase_if(usual, [&](double value) { return value > limit_watts; });
  const double level_watts = stats::percentile(usual, 0.5);
  // A blind sensor may swing this far between kernels whose powers are not known.
  const double swing_watts = 4 * real_power_spread * watts.mean() * unseen_share.mean();
  const bool may_be_the_kernels = is_by_time_ || busy_.size() < least_windows_to_find_a_neighbour ||
                                  stats::percentile(smooth, 1) - level_watts < swing_watts;
  excess_joules_ = 0;
  for (std::size_t i = 0; i < busy_.size(); ++i) {
    const GpuWindow& window = pool_.windows[busy_[i]];
    const double most_watts = std::max(0.0, watts_of(window) - rest_watts_);
    const double joules =
        smooth[i] > limit_watts ? std::min(smooth[i] - level_watts, most_watts) * window.seconds() : 0;
    excess_joules_ += joules;
    unexplained_joules_[busy_[i]] = may_be_the_kernels ? 0 : joules;
  }
}

}  // namespace joules::attribute
