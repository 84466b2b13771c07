#pragma once

#include "profile/gpu_profile.hpp"
#include "profile/profile.hpp"
#include "profile/run.hpp"
#include "profile/task_table.hpp"

namespace joules::profile {

/// Some of a recording's tasks, which then count as the program. The rest count as other processes.
struct Narrowing {
  std::vector<bool> has_task;
  /// That of their sum.
  Doubt doubt;
  /// Such as "thread 'io'".
  std::string title;
};

/// A run that was measured in windows. Those stay in its file, so that memory does not follow its length.
struct Recording {
  Run run;
  int pid = 0;
  std::int64_t start_unix_ns = 0;
  /// The name of each entry of Window::domain_joules.
  std::vector<std::string> domain_names;
  attribute::PowerWeights weights;
  /// If there is no profile, the whole program is site 0 and path 0.
  std::optional<Profile> profile;
  TaskTable tasks;
  std::optional<Narrowing> narrowing;
  /// Only if kernels were traced.
  std::optional<GpuProfile> gpu;

  bool has_kernel_energy() const { return gpu && gpu->kernels.total.joules > 0; }
  std::size_t site_count() const { return profile ? profile->calls.sites().size() : 1; }
  std::vector<std::uint32_t> leaf_of_path() const;
  attribute::Method method(const domain::Context& context) const;
  std::size_t task_count() const { return std::max<std::size_t>(1, tasks.threads.size()); }
  bool shows(std::size_t task) const { return !narrowing || narrowing->has_task[task]; }
  /// Gives a profile what it needs of the run to judge its parts.
  void set_totals_of(Profile& parts) const;
  /// Sets the run's ledger, CPU time and processes, and the profile's costs and threads.
  void set_ledger(const attribute::Ledger& ledger);
};

/// The profile of a program that was not sampled: one function, which is named after it.
Profile whole_program(const Run& run);

/// Gives an attributor all of a recording's windows, each time that it is called.
using WindowFeed = std::function<void(attribute::Attributor&)>;

/// Sets the weights.
void fit(Recording& recording, const WindowFeed& feed, const std::vector<std::uint32_t>& leaf_of_path,
         bool with_errors);

/// Divides every window by the recording's final weights. The visitor and the ledger see only what it shows.
attribute::Ledger replay(const Recording& recording, const WindowFeed& feed,
                         const attribute::Visitor& visit = {});

}  // namespace joules::profile
