// A view's call tree as flame graphs and exports want it: in drawing order, and in whole microjoules that add
// up to the program's.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "profile/view.hpp"

namespace joules::profile {

/// Rounds a series of values so that each sum from the start is right.
class MillionthsRounder {
 public:
  /// 0 for NaN.
  std::int64_t next(double value);

 private:
  long double sum_ = 0;
  std::int64_t given_ = 0;
};

struct WholeCost {
  std::int64_t microjoules = 0;
  double cpu_seconds = 0;

  WholeCost& operator+=(const WholeCost& other) {
    microjoules += other.microjoules;
    cpu_seconds += other.cpu_seconds;
    return *this;
  }
  double joules() const { return static_cast<double>(microjoules) * 1e-6; }
  double watts() const { return joules() / cpu_seconds; }
};

struct Frame {
  std::uint32_t parent = 0;
  /// An index into Flame::names.
  std::uint32_t name = 0;
  std::uint32_t depth = 0;
  WholeCost self;
  WholeCost total;
  /// That of the total.
  Doubt doubt;
};

struct SiteInFlame {
  std::uint32_t frame = 0;
  SourceLine line;
  WholeCost cost;
};

inline constexpr const char* outside_app_name = "[outside app]";

struct Flame {
  /// A profile's functions in their order, then outside_app_name.
  std::vector<std::string> names;
  /// Depth first, siblings by name. The first is the root, which has no name and no cost of its own.
  std::vector<Frame> frames;
  /// The place of each of the profile's sites. A site without a cost is in the root.
  std::vector<SiteInFlame> sites;
  Scope scope = Scope::all;

  /// Makes the frames from a tree whose keys are names, and returns each node's frame.
  std::vector<std::uint32_t> lay_out(const Trie& tree);
  /// Sets the totals from the frames' own costs.
  void add_up();
  /// Each name's cost with its callees'. Recursion counts once.
  std::vector<WholeCost> totals_by_name() const;
  const WholeCost& total() const { return frames.front().total; }
};

Flame make_flame(const Profile& profile, Scope scope);

/// The number of samples that so much CPU time stands for; 0 if the profile does not say.
std::int64_t sample_count(const Profile& profile, double cpu_seconds);

}  // namespace joules::profile
