#pragma once

#include "profile/gpu_profile.hpp"
#include "record/gpu/gpu_tracing.hpp"
#include "record/recording_builder.hpp"
#include "record/stack_recorder.hpp"

namespace joules::record {

/// Names the kernels and their launching stacks, and enters them and their windows into a GPU profile.
class GpuProfileBuilder {
 public:
  /// Both must outlive this.
  GpuProfileBuilder(GpuTracing& tracing, profile::GpuProfile& gpu, std::vector<std::string> debug_folders)
      : tracing_(tracing), gpu_(gpu), unwinder_(std::move(debug_folders)) {}

  /// Call it before each checkpoint. The last reading ends the tracing.
  void catch_up(const Reading& reading);

 private:
  std::uint32_t record(const LaunchSite& site);
  const symbols::Location& leaf_named(const std::string& symbol, const char* module);
  void drop_launch_plumbing(const std::string& kernel, unwind::Stack& stack);
  bool is_counted(std::size_t pool, const attribute::GpuWindow& window, const Reading& reading) const;

  GpuTracing& tracing_;
  profile::GpuProfile& gpu_;
  unwind::Unwinder unwinder_;
  StackRecorder recorder_{gpu_.kernels.calls};
  /// The recorder knows locations by their address, so these are never moved.
  std::map<std::string, std::pair<symbols::Function, symbols::Location>> leaves_;
  std::map<std::pair<const symbols::Location*, std::size_t>, symbols::Location> shortened_;
  std::vector<std::uint32_t> site_of_launch_site_;
  /// They lie after the latest reading.
  decltype(KernelDelivery::windows) later_windows_;
  /// For each pool, the energy so far, and the window that is still too short to be entered.
  std::vector<double> pool_joules_;
  std::vector<std::optional<attribute::GpuWindow>> open_windows_;
};

}  // namespace joules::record
