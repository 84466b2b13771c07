// A profile as a value: a program's energy by the places in its code.
#pragma once

#include "attribute/attributor.hpp"
#include "profile/call_table.hpp"
#include "profile/task_rows.hpp"

namespace joules::profile {

using attribute::Attribution;

constexpr const char* name_of(Attribution attribution) {
  return attribution == Attribution::fit ? "fit" : "time";
}

/// The order of a table's rows: by energy, and where that is unavailable by time.
inline bool is_dearer(const Cost& a, const Cost& b) {
  return std::pair(std::fmax(a.joules, 0), a.cpu_seconds) > std::pair(std::fmax(b.joules, 0), b.cpu_seconds);
}

struct SiteCost {
  std::uint32_t site = 0;
  Cost cost;
};

struct Sampling {
  /// "perf", "signal", "cupti" or "joularjx".
  std::string sampler;
  /// 0 if another tool's files do not say.
  std::int64_t period_ns = 0;
  std::uint64_t total = 0;
  std::uint64_t lost = 0;
  std::uint64_t truncated = 0;
  /// How many threads were seen. One that was silent for a second counts again.
  std::uint64_t threads = 0;
  /// The CPU time before each new thread's first sample and after its last.
  double thread_edge_seconds = 0;
  /// The windows say how noisy their samples are. Version 0.1.0 did not record that.
  bool has_noise_draws = false;
  /// Where the rate changed, `period_ns` is a mean, and a function may have run only at the lowest.
  std::int64_t longest_period_ns = 0;
  /// Nothing was sampled: every call was timed, as a GPU's kernels are.
  bool is_timed = false;

  /// The fewest samples that so much CPU time may have had.
  double least_samples(double cpu_seconds) const {
    return cpu_seconds * 1e9 / static_cast<double>(std::max(period_ns, longest_period_ns));
  }
};

struct Profile {
  Sampling sampling;
  Attribution attribution = Attribution::fit;
  /// The prefixes that choose `app`.
  std::vector<std::string> filters;
  CallTable calls;
  /// One for each site, in order.
  std::vector<SiteCost> costs;
  /// The sum of the costs, which is the program's share.
  Cost total;
  /// The part of the program's margin that is due to other processes.
  double neighbours_margin_joules = 0;
  /// A part whose power is unresolved may be far hungrier than the rest, if the rest draws less than this.
  double usual_watts = 0;
  /// A copy of PowerWeights::path_errors_watts.
  std::vector<attribute::PowerErrors> path_errors_watts;
  /// It was narrowed to threads whose own power is unresolved.
  bool is_time_share = false;
  /// Nothing if threads were not told apart.
  std::optional<TaskRows> threads;
};

}  // namespace joules::profile
