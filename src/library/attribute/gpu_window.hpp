// What a GPU drew between two steps of its sensor, and which kernels ran meanwhile.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace joules::attribute {

/// An A100's or H100's power reading is the mean of only this last part of each step.
inline constexpr double seen_share_of_a_step = 0.25;

/// One site's kernels, copies or memsets in one window.
struct GpuActivity {
  std::uint32_t site = 0;
  /// Time beside other kernels is kept apart, because their powers need not add up.
  bool is_overlapped = false;
  std::uint32_t launches = 0;
  float run_seconds = 0;
  /// Kernels that run at once share each moment equally, so these add up to the time that the GPU was busy.
  float shared_seconds = 0;
  /// What that time would seem to be to a sensor that sees only the end of each step.
  float seen_seconds = 0;
  /// One draw of the error that the doubt about the window's edges leaves in it.
  float edge_seconds = 0;
};

struct GpuWindow {
  /// Times count from the start of the measurement. The first step began before that.
  std::int64_t start_ns = 0;
  std::int64_t end_ns = 0;
  /// 0 if the sensor gave nothing.
  double joules = 0;
  std::vector<GpuActivity> activities;

  double seconds() const { return static_cast<double>(end_ns - start_ns) * 1e-9; }
  double busy_seconds() const;
  /// Takes in the window that follows it.
  void extend(const GpuWindow& next);
  /// Leaves one activity for each site alone, and one for it beside others.
  void merge_equal_activities();
};

/// One GPU's energy, which is divided among its own kernels.
struct GpuPool {
  /// Both are empty for the kernels of GPUs that have no sensor.
  std::string domain;
  std::string uuid;
  /// Its power before the program began; 0 if that is not known.
  double start_watts = 0;
  std::vector<GpuWindow> windows;
};

/// For bounds on memory: in activities, with a window counted as two.
std::size_t size_of(const std::vector<GpuPool>& pools);

/// Joins each window that is shorter than this to the next.
void lengthen_windows(GpuPool& pool, std::int64_t least_ns);

}  // namespace joules::attribute
