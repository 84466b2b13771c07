#include "sim/trace.hpp"

#include <cmath>
#include <deque>
#include <random>

#include "os/system.hpp"
#include "profile/view.hpp"
#include "record/window_filler.hpp"
#include "sim/call_mix.hpp"

namespace sim {
namespace {

using joules::attribute::Window;
using joules::os::to_ns;

constexpr double step_seconds = 1e-4;
constexpr int steps_per_window = 100;
constexpr std::size_t asleep = SIZE_MAX;

std::vector<double> zipf(int count) {
  std::vector<double> popularity(count);
  for (int rank = 0; rank < count; ++rank) popularity[rank] = 1.0 / (rank + 1);
  return popularity;
}

class World {
 public:
  explicit World(const Trace& trace)
      : true_joules(trace.functions + trace.helpers),
        trace_(trace),
        random_(trace.seed),
        mix_(zipf(trace.functions), trace.mix_seconds),
        helpers_(zipf(trace.helpers + 1), INFINITY),
        physics_(trace.processor),
        threads_(trace.threads) {
    for (int function = 0; function < trace.functions; ++function) {
      const double place = trace.functions == 3 && function < 2 ? function : uniform_(random_);
      watts_.push_back(2 * std::pow(trace.power_ratio, place));
    }
    watts_.resize(true_joules.size(), watts_.front());
    for (Thread& thread : threads_) thread.until_sample_seconds = trace.sample_seconds * uniform_(random_);
  }

  /// Samples tell of a window's time until after its end, so it is filled only later.
  Window read() {
    const double before_joules = shown_joules_;
    Window window{.start_ns = to_ns(now_seconds_)};
    // A reader wakes a little late, and so drifts against the counter's steps.
    const int late_steps = trace_.counter_step_seconds > 0 ? static_cast<int>(random_() % 3) : 0;
    for (int count = 0; count < steps_per_window + late_steps; ++count) step();
    window.end_ns = to_ns(now_seconds_);
    window.joules = (shown_joules_ - before_joules) * (1 + trace_.noise * normal_(random_));
    return window;
  }

  std::vector<double> true_joules;
  double throttled_seconds = 0;
  joules::record::WindowFiller filler;

 private:
  struct Thread {
    std::size_t function = asleep;
    double left_seconds = 0;
    double until_sample_seconds = 0;
  };

  std::size_t leaf_of(std::size_t function) {
    const std::size_t helper = function == 0 && trace_.helpers > 0 ? helpers_.next(now_seconds_, random_) : 0;
    return helper == 0 ? function : trace_.functions + helper - 1;
  }

  void run(Thread& thread, int id) {
    for (double done_seconds = 0; done_seconds < step_seconds;) {
      if (thread.left_seconds <= 0) {
        thread.function =
            uniform_(random_) < trace_.asleep_fraction ? asleep : mix_.next(now_seconds_, random_);
        thread.left_seconds = trace_.call_seconds * (0.5 + uniform_(random_));
      }
      const double seconds = std::min(thread.left_seconds, step_seconds - done_seconds + 1e-15);
      thread.left_seconds -= seconds;
      done_seconds += seconds;
      if (thread.function == asleep) continue;
      const std::size_t leaf = leaf_of(thread.function);
      work_.emplace_back(leaf, seconds);
      thread.until_sample_seconds -= seconds;
      if (thread.until_sample_seconds > 0) continue;
      // As the profiler does, this allows for the mean age of a reading.
      const double middle_seconds =
          now_seconds_ + done_seconds + thread.until_sample_seconds + trace_.counter_step_seconds / 2;
      const auto site = static_cast<std::uint32_t>(leaf);
      filler.add_time({site, site, to_ns(middle_seconds - trace_.sample_seconds / 2),
                       to_ns(middle_seconds + trace_.sample_seconds / 2), id});
      thread.until_sample_seconds += trace_.sample_seconds;
    }
  }

  void step() {
    work_.clear();
    for (std::size_t index = 0; index < threads_.size(); ++index)
      run(threads_[index], static_cast<int>(index) + 1);
    Demand demand{.seconds = step_seconds};
    for (const auto& [function, seconds] : work_) {
      demand.cpu_seconds += seconds;
      demand.joules += watts_[function] * seconds;
    }
    const double crowding = std::pow(std::max(1.0, demand.cpu_seconds / step_seconds), trace_.exponent - 1);
    demand.joules *= crowding;
    const Supply supply = physics_.step(demand, trace_.idle_watts);
    const double warmth = 1 + trace_.drift * now_seconds_ / trace_.seconds;
    for (const auto& [function, seconds] : work_)
      true_joules[function] +=
          warmth * supply.true_joules(demand, seconds, crowding * watts_[function] * seconds);
    joules_ += warmth * (supply.work_factor * demand.joules + supply.shared_joules +
                         trace_.idle_watts * (step_seconds - supply.awake_seconds));
    throttled_seconds += supply.is_throttled ? step_seconds : 0;
    now_seconds_ += step_seconds;

    if (now_seconds_ < grid_seconds_ + jitter_seconds_) return;
    shown_joules_ = joules_;
    grid_seconds_ += trace_.counter_step_seconds;
    jitter_seconds_ = trace_.processor.step_jitter_seconds * normal_(random_);
  }

  Trace trace_;
  std::mt19937 random_;
  std::uniform_real_distribution<double> uniform_;
  std::normal_distribution<double> normal_;
  CallMix mix_;
  CallMix helpers_;
  Physics physics_;
  std::vector<double> watts_;
  std::vector<Thread> threads_;
  /// The functions that ran in this step, and for how long.
  std::vector<std::pair<std::size_t, double>> work_;
  double now_seconds_ = 0;
  double joules_ = 0;
  double shown_joules_ = 0;
  /// The counter's next step.
  double grid_seconds_ = 0;
  double jitter_seconds_ = 0;
};

}  // namespace

TraceOutcome play(const Trace& trace) {
  using namespace joules::profile;
  World world(trace);
  std::deque<Window> windows = {world.read()};
  while (windows.back().end_ns < to_ns(trace.seconds)) {
    windows.push_back(world.read());
    world.filler.fill(windows[windows.size() - 2], false);
  }
  world.filler.fill(windows.back(), true);

  Profile profile{.sampling = {.period_ns = to_ns(trace.sample_seconds), .has_noise_draws = true}};
  CallTable& calls = profile.calls;
  for (int function = 0; function < trace.functions + trace.helpers; ++function)
    calls.add_site({calls.add_frame(Trie::root, calls.add_function({std::to_string(function)}), false)});
  joules::attribute::Attributor attributor({}, joules::attribute::keep_all,
                                           [&] { return calls.leaf_of_fit_path(); });
  for (Window& window : windows) {
    window.other_cpu_seconds = 0;
    attributor.add(std::move(window));
  }
  const joules::attribute::Ledger& ledger = attributor.finish(true).ledger();
  profile.path_errors_watts = attributor.weights().path_errors_watts;
  for (std::uint32_t site = 0; site < ledger.by_site.size(); ++site) {
    profile.costs.push_back({site, ledger.by_site[site]});
    profile.total += ledger.by_site[site];
  }

  TraceOutcome outcome{
      {.program_margin_joules = attributor.weights().program_margin_share * ledger.cpu_joules()},
      world.throttled_seconds / trace.seconds};
  for (const double joules : world.true_joules) outcome.functions.push_back({joules});
  for (const FunctionCost& row : View(profile, Scope::all).functions()) {
    outcome.functions[row.function] = {world.true_joules[row.function], row.self.joules, row.self.cpu_seconds,
                                       row.margin_joules, row.power == Power::resolved};
  }
  return outcome;
}

}  // namespace sim
