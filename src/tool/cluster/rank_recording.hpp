#pragma once

#include "cluster/job.hpp"

namespace joules::cluster {

/// Gives the next window, or nothing after the last. Its activities have a site, and no path yet.
using WindowCursor = std::function<std::optional<attribute::Window>()>;

/// What one rank, or a program outside any job, saved. It has no costs yet, and its windows stay in its file.
struct RankRecording : profile::Recording {
  bool has_weights = false;
  bool is_cut_short = false;
  /// That of its last window.
  std::int64_t end_ns = 0;
  std::function<WindowCursor()> read_windows;
  std::vector<RegionTotal> regions;
};

}  // namespace joules::cluster
