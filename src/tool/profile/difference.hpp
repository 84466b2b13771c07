// Which functions gained or lost energy between two profiles. They are matched by name, so the program may
// have been rebuilt in between.
#pragma once

#include <array>
#include <vector>

#include "profile/flame.hpp"

namespace joules::profile {

/// `unjudged` is for a profile that does not say how many samples it rests on.
enum class Change { noise, less, more, unjudged };
inline const char* name_of(Change change) {
  constexpr std::array names = {"noise", "less", "more", "unjudged"};
  return names[static_cast<std::size_t>(change)];
}

struct FunctionChange {
  /// An index into Flame::names.
  std::uint32_t name = 0;
  double before_joules = 0;
  double after_joules = 0;
  /// The time before is scaled as the energy is.
  double before_cpu_seconds = 0;
  double after_cpu_seconds = 0;
  /// A change within this is noise.
  double noise_joules = 0;
  Change change = Change::noise;
  /// One of the profiles, or both, did not resolve its power.
  bool is_time_share = false;

  double gain_joules() const { return after_joules - before_joules; }
};

struct Difference {
  /// The two flames have the same names and frames, and no sites.
  Flame before;
  Flame after;
  /// How each frame's total changed.
  std::vector<Change> frame_changes;
  /// Self energy. What is not noise comes first, then by the size of the change.
  std::vector<FunctionChange> functions;
  /// The same with each function's callees. Its callers and helpers change by as many joules as the function
  /// that was edited, so of two such changes the one that is the larger part of its function comes first.
  std::vector<FunctionChange> totals;
};

/// The energy before is multiplied by `before_scale`, which makes up for unequal work.
Difference find_difference(const Profile& before, const Profile& after, Scope scope, double before_scale = 1);

}  // namespace joules::profile
