// The few functions that a reader should look at first, and why each costs so much.
#pragma once

#include <array>

#include "profile/view.hpp"

namespace joules::profile {

/// A `hungry` function draws more power than the rest of the program, and a `slow` one only runs for long.
enum class Appetite { hungry, slow, unclear, time_share };
inline const char* name_of(Appetite appetite) {
  constexpr std::array names = {"hungry", "slow", "unclear", "time share"};
  return names[static_cast<std::size_t>(appetite)];
}

struct Hotspot {
  std::uint32_t function = 0;
  /// With its callees.
  Cost total;
  /// In its own code and in the shared helpers below it.
  double direct_joules = 0;
  /// Of the total.
  Doubt doubt;
  /// The power of everything else in the program; NaN if that hardly ran.
  double rest_watts = NAN;
  Appetite appetite = Appetite::unclear;
  /// A function that others call too, if most of the energy is spent in it.
  std::optional<std::uint32_t> helper;
};

struct Hotspots {
  /// `app`, unless that has nothing to show.
  Scope scope = Scope::app;
  /// At most five, by falling direct energy.
  std::vector<Hotspot> rows;
};

/// Self energy would name only a helper that many functions work through, and total energy
/// would name `main`. So functions are picked by their own energy and that of the shared helpers below them.
Hotspots find_hotspots(const Profile& profile);

}  // namespace joules::profile
