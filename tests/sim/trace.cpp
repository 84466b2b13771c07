#include "sim/trace.hpp"

#include <cmath>
#include <numeric>
#include <random>

#include "attribute/power_fit.hpp"
#include "attribute/split.hpp"
#include "sim/scene.hpp"

namespace sim {
namespace {

using namespace joules::attribute;

constexpr double step_seconds = 1e-4;
constexpr int steps_per_sample = 10;
constexpr int steps_per_window = 100;

class Threads {
 public:
  explicit Threads(const Trace& trace)
      : true_joules(trace.functions), trace_(trace), random_(trace.seed), threads_(trace.threads) {
    std::vector<double> popularity;
    for (int function = 0; function < trace.functions; ++function) {
      watts_.push_back(2 * std::pow(trace.power_ratio, uniform_(random_)));
      popularity.push_back(1.0 / (function + 1));
    }
    choose_function_ = {popularity.begin(), popularity.end()};
  }

  Window next_window() {
    Window window{.end_ns = std::llround(step_seconds * steps_per_window * 1e9)};
    for (int step = 0; step < steps_per_window; ++step) advance(window);
    window.joules *= 1 + trace_.noise * std::normal_distribution<double>()(random_);
    return window;
  }

  std::vector<double> true_joules;

 private:
  struct Thread {
    int function = -1;
    double left_seconds = 0;
  };

  void advance(Window& window) {
    int busy = 0;
    for (Thread& thread : threads_) {
      thread.left_seconds -= step_seconds;
      if (thread.left_seconds <= 0) {
        thread = {uniform_(random_) < trace_.asleep_fraction ? -1 : choose_function_(random_),
                  trace_.phase_seconds * (0.5 + uniform_(random_))};
      }
      busy += thread.function >= 0 ? 1 : 0;
    }
    const double warmth = 1 + trace_.drift * static_cast<double>(steps_++) * step_seconds / trace_.seconds;
    if (busy == 0) window.joules += warmth * trace_.idle_watts * step_seconds;
    if (busy > 0) window.running_seconds += step_seconds;
    const double crowding = std::pow(busy, trace_.exponent - 1);
    for (std::size_t index = 0; index < threads_.size(); ++index) {
      const int function = threads_[index].function;
      if (function < 0) continue;
      const double joules = warmth * (watts_[function] * crowding + trace_.idle_watts / busy) * step_seconds;
      true_joules[function] += joules;
      window.joules += joules;
      if ((steps_ + index) % steps_per_sample == 0)
        window.activities.push_back({static_cast<std::uint32_t>(function), steps_per_sample * step_seconds});
    }
  }

  Trace trace_;
  std::mt19937 random_;
  std::uniform_real_distribution<double> uniform_;
  std::discrete_distribution<int> choose_function_;
  std::vector<double> watts_;
  std::vector<Thread> threads_;
  std::size_t steps_ = 0;
};

double misplaced_by(const PowerWeights& weights, const std::vector<Block>& blocks,
                    const std::vector<double>& truth) {
  std::vector<double> reported(truth.size());
  for (const Block& block : blocks) {
    const std::vector<WindowShares> shares = split(block, weights);
    for (std::size_t window = 0; window < shares.size(); ++window) {
      const std::vector<Activity>& activities = block.windows[window].activities;
      for (std::size_t i = 0; i < activities.size(); ++i)
        reported[activities[i].path] += shares[window].activity_joules[i];
    }
  }
  return misplaced(reported, truth);
}

}  // namespace

TraceResult play(const Trace& trace) {
  Threads threads(trace);
  BlockBuilder builder;
  PowerFit fit;
  std::vector<Block> blocks;
  for (double seconds = 0; seconds < trace.seconds;) {
    if (!builder.add(threads.next_window())) continue;
    fit.add(blocks.emplace_back(builder.take()));
    seconds += blocks.back().seconds;
  }
  std::vector<std::uint32_t> leaves(trace.functions);
  std::iota(leaves.begin(), leaves.end(), 0);
  return {misplaced_by(fit.solve(leaves), blocks, threads.true_joules),
          misplaced_by(PowerWeights::by_time(NAN), blocks, threads.true_joules)};
}

}  // namespace sim
