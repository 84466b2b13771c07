#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "cluster/job.hpp"
#include "profile/profile.hpp"
#include "profile/slice.hpp"

namespace joules::cluster {

/// Gives the next slice, or nothing after the last. An activity's tag is its site; its path is not set.
using SliceReader = std::function<std::optional<profile::Slice>()>;

/// What one rank saved. Its slices stay in its file.
struct RankRecording {
  /// Without costs. Its run has a rank.
  profile::Profile profile;
  bool has_weights = false;
  bool is_cut_short = false;
  /// That of its last slice.
  std::int64_t end_ns = 0;
  std::function<SliceReader()> read_slices;
  std::vector<RegionTotal> regions;
};

}  // namespace joules::cluster
