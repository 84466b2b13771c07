// The GPUs' energy by kernel and launching stack.
#pragma once

#include "attribute/gpu_shares.hpp"
#include "profile/profile.hpp"
#include "profile/run.hpp"

namespace joules::profile {

/// The module of every kernel, copy and memset.
inline constexpr const char* gpu_module = "[gpu]";
inline constexpr const char* gpu_idle_name = "[gpu idle]";
inline constexpr const char* gpu_unexplained_name = "[gpu unexplained]";
/// GPUs of other makers, and the time after the last window of a recording that was cut short.
inline constexpr const char* gpu_untraced_name = "[gpu untraced]";

struct GpuRow : Doubt {
  std::string name;
  std::uint64_t launches = 0;
  /// NaN where time means nothing.
  double seconds = NAN;
  double joules = 0;
  bool is_kernel = false;
};

struct GpuProfile {
  /// A kernel is the leaf of the stack that launched it, and its time stands where a function's CPU time
  /// would. The three rows above are sites too, whose time is NaN, and which its total leaves out.
  Profile kernels{.sampling = {.sampler = "cupti", .has_noise_draws = true, .is_timed = true}};
  std::vector<attribute::GpuPool> pools;
  /// Nothing until the pools have been divided.
  std::optional<attribute::GpuShares> shares;
  /// No window is shorter, once there have been too many.
  std::int64_t least_window_ns = 0;

  /// Keeps the pools' memory bounded, by making their windows longer.
  void bound_windows();
  attribute::GpuShares divide(std::span<const attribute::GpuPool> some_pools) const;
  /// Sets the kernels' costs, so that they add up to the run's GPU energy. It divides the pools if need be.
  void set_costs(const Run& run);

  /// These are for after that. The energy is NaN if no GPU had any.
  double joules() const;
  /// By falling energy.
  std::vector<GpuRow> rows() const;
};

/// What a reader of these shares should know, and what would make them surer.
domain::Warnings gpu_warnings(const GpuProfile& gpu);

}  // namespace joules::profile
