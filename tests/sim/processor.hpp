// How a real processor's power departs from a sum over its threads, after published measurements of AMD's
// Zen 2 and Intel's Broadwell and Ice Lake servers. docs/reference/figures.md names them.
//
// Where power does not add, the true share of a piece of work in each instant is this. The power that the
// machine would draw with one empty loop running, which is idle power and the wake-up steps, goes to the busy
// threads alike. The rest goes to them in proportion to what each would add on a core of its own.
#pragma once

#include <algorithm>
#include <cmath>

namespace sim {

/// By default it is a plain sum.
struct Processor {
  /// Drawn while any core is busy: in the package that works, and in the one beside it.
  double wake_watts = 0;
  double other_socket_wake_watts = 0;
  /// A thread beyond this many shares a core, and adds only `sibling_share` of its power.
  double cores = INFINITY;
  double sibling_share = 1;
  /// Once the mean power over about `limit_seconds` reaches the limit, the work is throttled to keep it.
  double limit_watts = INFINITY;
  double limit_seconds = 0;
  /// The standard deviation of a counter's step about its place on a grid, so that jitter does not add up.
  double step_jitter_seconds = 0;
};

/// What the threads did in one short step.
struct Demand {
  double seconds = 0;
  double cpu_seconds = 0;
  /// What they would add, each on a core of its own.
  double joules = 0;
};

struct Supply {
  /// The share of the demanded joules that is drawn.
  double work_factor = 1;
  double awake_seconds = 0;
  /// Idle power while awake, and the wake-up steps.
  double shared_joules = 0;
  bool is_throttled = false;

  double true_joules(const Demand& all, double cpu_seconds, double demanded_joules) const {
    return work_factor * demanded_joules +
           (cpu_seconds > 0 ? shared_joules * cpu_seconds / all.cpu_seconds : 0);
  }
};

class Physics {
 public:
  explicit Physics(const Processor& spec = {}) : processor(spec) {}

  Supply step(const Demand& demand, double idle_watts) {
    if (demand.seconds <= 0) return {};
    const double busy = demand.cpu_seconds / demand.seconds;
    const double wake_watts = processor.wake_watts + processor.other_socket_wake_watts;
    Supply supply{.awake_seconds = std::min(demand.seconds, demand.cpu_seconds)};
    supply.shared_joules = (idle_watts + wake_watts) * supply.awake_seconds;
    if (busy > processor.cores)
      supply.work_factor = std::lerp(processor.cores / busy, 1, processor.sibling_share);

    const double base_joules = idle_watts * demand.seconds + wake_watts * supply.awake_seconds;
    const double recent_share = std::min(1.0, demand.seconds / std::max(processor.limit_seconds, 1e-9));
    const auto next_mean_watts = [&] {
      return std::lerp(mean_watts_, (base_joules + supply.work_factor * demand.joules) / demand.seconds,
                       recent_share);
    };
    supply.is_throttled = demand.joules > 0 && next_mean_watts() > processor.limit_watts;
    if (supply.is_throttled)
      supply.work_factor =
          std::max(0.0, processor.limit_watts * demand.seconds - base_joules) / demand.joules;
    mean_watts_ = next_mean_watts();
    return supply;
  }

  Processor processor;

 private:
  double mean_watts_ = 0;
};

}  // namespace sim
